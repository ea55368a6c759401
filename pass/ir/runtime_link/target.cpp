#include "ir/runtime_link/target.h"

#include "ir/runtime_link/assembly.h"
#include "ir/runtime_link/target_aarch64.h"

#include "cachefrag_abi.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace cachefrag {

Instruction *emitThreadStateAddress(IRBuilderBase &builder) {
  Module &module = *builder.GetInsertBlock()->getModule();
  if (x86_64::isTargetOf(module))
    return x86_64::emitThreadStateAddress(builder);
  if (aarch64::isTargetOf(module))
    return aarch64::emitThreadStateAddress(builder);
  Type *type = ArrayType::get(builder.getInt8Ty(), sizeof(cf_thread_state));
  auto *state = cast<GlobalVariable>(module.getOrInsertGlobal(ThreadStateName, type));
  state->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return builder.CreateThreadLocalAddress(state);
}

Value *emitOrderedAfter(IRBuilderBase &builder, Value *address, Value *loaded) {
  if (aarch64::isTargetOf(*builder.GetInsertBlock()->getModule()))
    return aarch64::emitOrderedAfter(builder, address, loaded);
  return address;
}

void emitCounterAdd(IRBuilderBase &builder, Value *counter, Value *amount) {
  const Function &function = *builder.GetInsertBlock()->getParent();
  if (aarch64::isTargetOf(*function.getParent()) &&
      aarch64::canAddExclusively(*function.getParent())) {
    aarch64::emitCounterAdd(builder, counter, amount);
    return;
  }
  // Only an optimising build folds the three steps below into one instruction.
  if (function.hasOptNone() && x86_64::isTargetOf(*function.getParent())) {
    x86_64::emitCounterAdd(builder, counter, amount);
    return;
  }
  Value *old = ours(builder.CreateLoad(builder.getInt64Ty(), counter, /*isVolatile=*/true));
  ours(builder.CreateStore(builder.CreateAdd(old, amount), counter, /*isVolatile=*/true));
}

void tuneForCounters(Function &function) {
  if (x86_64::isTargetOf(*function.getParent()))
    x86_64::tuneForCounters(function);
}

void hideThunkCalls(Function &function) {
  if (x86_64::isTargetOf(*function.getParent()))
    x86_64::hideThunkCalls(function);
}

CallingConv::ID conventionThatKeepsMost(const Module &module) {
  return aarch64::isTargetOf(module) ? aarch64::conventionThatKeepsMost()
                                     : CallingConv::PreserveAll;
}

bool canPassNest(const Module &module) { return x86_64::isTargetOf(module); }

void finishForTarget(Module &module, ArrayRef<StringRef> arguments) {
  if (aarch64::isTargetOf(module))
    aarch64::bindCallsOfRuntime(module);
  if (!x86_64::isTargetOf(module))
    return;
  if (module.getCodeModel() == CodeModel::Large && module.getPICLevel() == PICLevel::NotPIC)
    x86_64::bindCallsOfRuntime(module);
  if (is_contained(arguments, "+lvi-cfi"))
    x86_64::keepPlainReturnsInThunks(module, arguments);
  if (is_contained(arguments, "-x86-asm-syntax=intel"))
    x86_64::keepSyntaxAmongIntel(module);
}

} // namespace cachefrag

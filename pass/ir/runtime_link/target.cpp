#include "ir/runtime_link/target.h"

#include "ir/common/own_code.h"

#include "cachefrag_abi.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace cachefrag {

Instruction *emitThreadStateAddress(IRBuilderBase &builder) {
  Module &module = *builder.GetInsertBlock()->getModule();
  if (x86_64::isTargetOf(module))
    return x86_64::emitThreadStateAddress(builder);
  Type *type = ArrayType::get(builder.getInt8Ty(), sizeof(cf_thread_state));
  auto *state = cast<GlobalVariable>(module.getOrInsertGlobal(ThreadStateName, type));
  state->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return builder.CreateThreadLocalAddress(state);
}

void emitCounterAdd(IRBuilderBase &builder, Value *counter, Value *amount) {
  const Function &function = *builder.GetInsertBlock()->getParent();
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

} // namespace cachefrag

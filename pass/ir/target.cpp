#include "ir/target.h"

#include "ir/own_code.h"

#include "cachefrag_abi.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace cachefrag {

constexpr StringLiteral ThreadStateName = "__cachefrag_thread";
constexpr unsigned FsSegmentAddressSpace = 257;

static bool isX86(const Module &module) {
  return Triple(module.getTargetTriple()).getArch() == Triple::x86_64;
}

PointerType *threadStatePointerType(const Module &module) {
  return PointerType::get(module.getContext(), isX86(module) ? FsSegmentAddressSpace : 0);
}

Value *emitThreadStateAddress(IRBuilderBase &builder) {
  Module &module = *builder.GetInsertBlock()->getModule();
  if (!isX86(module)) {
    Type *type = ArrayType::get(builder.getInt8Ty(), sizeof(cf_thread_state));
    auto *state = cast<GlobalVariable>(module.getOrInsertGlobal(ThreadStateName, type));
    state->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
    return builder.CreateThreadLocalAddress(state);
  }
  // An offset from %fs is the same in every thread. An ordinary thread-local address is not, and
  // LLVM would keep one across a call from which a coroutine comes back on another thread.
  auto *load = InlineAsm::get(FunctionType::get(threadStatePointerType(module), false),
                              ("movq " + ThreadStateName + "@gottpoff(%rip), $0").str(), "=r",
                              /*hasSideEffects=*/false);
  CallInst *offset = ours(builder.CreateCall(load));
  offset->setDoesNotAccessMemory();
  offset->setDoesNotThrow();
  offset->addFnAttr(Attribute::WillReturn);
  return offset;
}

void emitCounterAdd(IRBuilderBase &builder, Value *counter, Value *amount) {
  const Function &function = *builder.GetInsertBlock()->getParent();
  Type *type = builder.getInt64Ty();
  if (function.hasOptNone() && isX86(*function.getParent())) {
    // Only an optimising build folds the three steps below into one instruction.
    auto *add =
        InlineAsm::get(FunctionType::get(builder.getVoidTy(), {counter->getType(), type}, false),
                       "addq $1, ($0)", "r,er,~{flags}", /*hasSideEffects=*/true);
    ours(builder.CreateCall(add, {counter, amount}))->setDoesNotThrow();
    return;
  }
  Value *old = ours(builder.CreateLoad(type, counter, /*isVolatile=*/true));
  ours(builder.CreateStore(builder.CreateAdd(old, amount), counter, /*isVolatile=*/true));
}

} // namespace cachefrag

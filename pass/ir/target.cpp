#include "ir/target.h"

#include "ir/own_code.h"

#include "cachefrag_abi.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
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

// `add $1` on memory takes one micro-operation less than `inc`.
void tuneForCounters(Function &function) {
  Attribute features = function.getFnAttribute("target-features");
  if (isX86(*function.getParent()) && features.isValid())
    function.addFnAttr("target-features", (features.getValueAsString() + ",+slow-incdec").str());
}

// What a thunk may change. Only the runtime uses other than the first 16 integer registers, and
// LLVM ignores the names of those that the processor lacks.
static std::string clobbersOf(CallingConv::ID convention) {
  std::string clobbers = "~{r11},~{flags}";
  if (convention == CallingConv::PreserveAll)
    return clobbers;
  auto addRange = [&](const char *pattern, int first, int end) {
    for (int number = first; number < end; number++)
      clobbers += ",~{" + formatv(pattern, number).str() + "}";
  };
  clobbers += ",~{fpsr},~{st}";
  addRange("st({0})", 1, 8);
  addRange("xmm{0}", 0, 32);
  addRange("k{0}", 0, 8);
  addRange("r{0}", 16, 32);
  return clobbers;
}

// A thunk takes a pointer as its static chain, and then up to two more integers or pointers.
static void hideCall(CallInst &call) {
  constexpr StringLiteral ArgumentRegisters[] = {"{r10},", "{di},", "{si},"};
  std::string constraints = call.getType()->isVoidTy() ? "X," : "={ax},X,";
  SmallVector<Value *> operands = {call.getCalledFunction()};
  for (auto [argument, name] : zip(call.args(), ArgumentRegisters))
    if (!isa<UndefValue>(argument)) {
      operands.push_back(argument);
      constraints += name;
    }
  SmallVector<Type *> types(map_range(operands, [](Value *value) { return value->getType(); }));
  auto *assembly = InlineAsm::get(FunctionType::get(call.getType(), types, false),
                                  call.getType()->isVoidTy() ? "call ${0:P}" : "call ${1:P}",
                                  constraints + clobbersOf(call.getCallingConv()),
                                  /*hasSideEffects=*/true);
  CallInst *hidden = ours(IRBuilder<>(&call).CreateCall(assembly, operands));
  hidden->setDoesNotThrow();
  call.replaceAllUsesWith(hidden);
  call.eraseFromParent();
}

// Code generation takes no note of a call in assembly, so the thunks align the stack themselves.
void hideThunkCalls(Function &function) {
  if (!isX86(*function.getParent()))
    return;
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && isOurs(*call) && call->getCallingConv() != CallingConv::C) {
      function.addFnAttr(Attribute::NoRedZone);
      hideCall(*call);
    }
}

} // namespace cachefrag

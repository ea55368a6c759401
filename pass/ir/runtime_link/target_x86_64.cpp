#include "ir/runtime_link/target_x86_64.h"

#include "ir/runtime_link/assembly.h"

#include "cachefrag_abi.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace cachefrag {

constexpr unsigned FsSegmentAddressSpace = 257;

bool x86_64::isTargetOf(const Module &module) {
  return Triple(module.getTargetTriple()).getArch() == Triple::x86_64;
}

Instruction *x86_64::emitThreadStateAddress(IRBuilderBase &builder) {
  // An offset from %fs is the same in every thread. An ordinary thread-local address is not, and
  // LLVM would keep one across a call from which a coroutine comes back on another thread.
  auto *load = InlineAsm::get(FunctionType::get(builder.getPtrTy(FsSegmentAddressSpace), false),
                              ("movq " + ThreadStateName + "@gottpoff(%rip), $0").str(), "=r",
                              /*hasSideEffects=*/false);
  CallInst *offset = ours(builder.CreateCall(load));
  offset->setDoesNotAccessMemory();
  offset->setDoesNotThrow();
  offset->addFnAttr(Attribute::WillReturn);
  return offset;
}

void x86_64::emitCounterAdd(IRBuilderBase &builder, Value *counter, Value *amount) {
  emitAssembly(builder, builder.getVoidTy(), "addq $1, ($0)", "r,er,~{flags}", {counter, amount});
}

// `add $1` on memory takes one micro-operation less than `inc`.
void x86_64::tuneForCounters(Function &function) {
  Attribute features = function.getFnAttribute("target-features");
  if (features.isValid())
    function.addFnAttr("target-features", (features.getValueAsString() + ",+slow-incdec").str());
}

// LLVM ignores `nonlazybind` in large code that is not position-independent. The loader, when it
// binds at the first call, changes registers that a thunk has to keep.
void x86_64::bindCallsOfRuntime(Module &module) {
  for (CallInst *call : callsOfRuntime(module)) {
    IRBuilder<> builder(call);
    std::string text =
        ("movq " + call->getCalledOperand()->getName() + "@GOTPCREL(%rip), $0").str();
    call->setCalledOperand(emitAssembly(builder, builder.getPtrTy(), text, "=r", {}));
  }
}

// Under -mlvi-cfi a function returns through %rax, whatever its convention promises.
void x86_64::keepPlainReturnsInThunks(Module &module, ArrayRef<StringRef> arguments) {
  std::string features;
  for (auto [flag, value] : zip(arguments, arguments.drop_front()))
    if (flag == "-target-feature")
      features += (value + ",").str();
  for (Function &function : module)
    if (function.getName().starts_with("cachefrag.") && function.getCallingConv() != CallingConv::C)
      function.addFnAttr("target-features", features + "-lvi-cfi");
}

// LLVM copies assembly as it is into a file for the system's assembler, whatever the file's syntax.
void x86_64::keepSyntaxAmongIntel(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      auto *call = isOurs(instruction) ? dyn_cast<CallInst>(&instruction) : nullptr;
      if (auto *old = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr)
        call->setCalledOperand(InlineAsm::get(
            old->getFunctionType(),
            (".att_syntax\n" + StringRef(old->getAsmString()) + "\n.intel_syntax noprefix").str(),
            old->getConstraintString(), old->hasSideEffects()));
    }
}

// Built without vector registers, it cannot save those that its convention promises to keep.
bool RegisterSavingCalls::areNeededBy(const Function &function) {
  return x86_64::isTargetOf(*function.getParent()) &&
         (function.getCallingConv() == CallingConv::PreserveAll ||
          function.hasFnAttribute("no_caller_saved_registers")) &&
         !function.getFnAttribute("target-features").getValueAsString().contains("+sse2");
}

std::optional<RegisterSavingCalls> RegisterSavingCalls::suitedTo(const Function &function) {
  const Module &module = *function.getParent();
  StringRef features = function.getFnAttribute("target-features").getValueAsString();
  auto usesX87 = [](const Instruction &instruction) {
    return instruction.getType()->isX86_FP80Ty() || any_of(instruction.operands(), [](Value *use) {
             return use->getType()->isX86_FP80Ty();
           });
  };
  if (!x86_64::isTargetOf(module) || module.getCodeModel() >= CodeModel::Medium ||
      features.contains("+avx512") || features.contains("+avx10") || features.contains("+egpr") ||
      any_of(instructions(function), usesX87))
    return std::nullopt;
  return RegisterSavingCalls(features.contains("+avx"));
}

// The call lies in line: a branch over it takes half the bytes of one to it and one back.
Value *RegisterSavingCalls::emitCountersAddress(IRBuilderBase &builder, Value *handle,
                                                Function *attach, Value *threadState) {
  static_assert(offsetof(cf_thread_state, counters_base) == 0);
  auto textFor = [](StringRef state) {
    return formatv(R"(movq ${{1:c}+{0}(%rip), $0
    addq %fs:({1}), $0
    jg .Lcachefrag_attached${{:uid}
    call ${{2:P}
    movq %r11, $0
    .Lcachefrag_attached${{:uid}:)",
                   offsetof(cf_unit_handle, counters_offset_bytes), state)
        .str();
  };
  static const std::string WithState = textFor("$3");
  static const std::string WithoutState =
      ("movq " + ThreadStateName + "@gottpoff(%rip), %r11\n" + textFor("%r11")).str();
  builder.GetInsertBlock()->getParent()->addFnAttr(Attribute::NoRedZone);
  if (threadState)
    return emitAssembly(builder, builder.getPtrTy(), WithState, "=&r,i,X,r,~{r11},~{flags}",
                        {handle, attach, threadState});
  return emitAssembly(builder, builder.getPtrTy(), WithoutState, "=r,i,X,~{r11},~{flags}",
                      {handle, attach});
}

Value *RegisterSavingCalls::emitAttachCall(IRBuilderBase &builder, Function *attach) {
  builder.GetInsertBlock()->getParent()->addFnAttr(Attribute::NoRedZone);
  return emitAssembly(builder, builder.getPtrTy(), "call ${1:P}", "={r11},X,~{flags}", {attach});
}

void RegisterSavingCalls::writeJump(IRBuilderBase &body, StringRef name, Value *handle) const {
  body.GetInsertBlock()->getParent()->addFnAttr(Attribute::Naked);
  std::string text = formatv(R"(leaq ${{0:c}(%rip), %r11
    jmp *__cachefrag_{0}_{1}@GOTPCREL(%rip))",
                             registers(), name);
  emitAssembly(body, body.getVoidTy(), text, "i", {handle});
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

// A thunk takes a pointer as `nest`, and then up to two more integers or pointers.
static void hideCall(CallInst &call) {
  constexpr StringLiteral ArgumentRegisters[] = {"{r10},", "{di},", "{si},"};
  std::string constraints = call.getType()->isVoidTy() ? "X," : "={ax},X,";
  SmallVector<Value *> operands = {call.getCalledFunction()};
  for (auto [argument, name] : zip(call.args(), ArgumentRegisters))
    if (!isa<UndefValue>(argument)) {
      operands.push_back(argument);
      constraints += name;
    }
  IRBuilder<> builder(&call);
  call.replaceAllUsesWith(emitAssembly(builder, call.getType(),
                                       call.getType()->isVoidTy() ? "call ${0:P}" : "call ${1:P}",
                                       constraints + clobbersOf(call.getCallingConv()), operands));
  call.eraseFromParent();
}

// Code generation takes no note of a call in assembly, so the thunks align the stack themselves.
void x86_64::hideThunkCalls(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && isOurs(*call) && call->getCallingConv() != CallingConv::C) {
      function.addFnAttr(Attribute::NoRedZone);
      hideCall(*call);
    }
}

} // namespace cachefrag

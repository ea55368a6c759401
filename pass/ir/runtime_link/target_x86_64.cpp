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
constexpr size_t CountersOffsetMember = offsetof(cf_unit_handle, counters_offset_bytes);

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

// The rare path lies after the section's functions, where it has no unwind table. So it pushes how
// far away the function goes on. `attach` makes that word an address, shows it to unwinders as its
// return address, and at last overwrites it with its result.
Value *RegisterSavingCalls::emitCountersAddress(IRBuilderBase &builder, Value *handle,
                                                Function *attach, Value *threadState) {
  static_assert(offsetof(cf_thread_state, counters_base) == 0);
  static const std::string Text =
      "movq ${2:c}+" + std::to_string(CountersOffsetMember) + R"((%rip), $0
    addq %fs:($1), $0
    jle .Lcachefrag_attach${:uid}
    .Lcachefrag_attached${:uid}:
    .subsection 1
    .Lcachefrag_attach${:uid}:
    pushq $$.Lcachefrag_attached${:uid} - .Lcachefrag_called${:uid}
    call ${3:P}
    .Lcachefrag_called${:uid}:
    popq $0
    jmp .Lcachefrag_attached${:uid}
    .previous)";
  builder.GetInsertBlock()->getParent()->addFnAttr(Attribute::NoRedZone);
  Type *pointer = builder.getPtrTy();
  if (threadState)
    return emitAssembly(builder, pointer, Text, "=&r,r,i,X,~{flags}",
                        {threadState, handle, attach});
  std::string text = ("movq " + ThreadStateName + "@gottpoff(%rip), $1\n" + Text).str();
  return builder.CreateExtractValue(emitAssembly(builder, StructType::get(pointer, pointer), text,
                                                 "=r,=r,i,X,~{flags}", {handle, attach}),
                                    0);
}

static void writeNakedBody(IRBuilderBase &body, StringRef text, StringRef constraints,
                           ArrayRef<Value *> operands) {
  body.GetInsertBlock()->getParent()->addFnAttr(Attribute::Naked);
  emitAssembly(body, body.getVoidTy(), text, constraints, operands);
}

// Calls the function in %r11 with the handle and the `nest` argument, and leaves its result there.
// The runtime has the long part, as CF_REGISTER_SAVERS, so that units need not repeat it.
void RegisterSavingCalls::writeSaverBody(IRBuilderBase &body, Value *handle) const {
  std::string text = formatv(R"(pushq %rdi
    .cfi_def_cfa_offset 16
    leaq ${{0:c}(%rip), %rdi
    jmp *__cachefrag_save_{0}@GOTPCREL(%rip))",
                             hasAvx ? "avx" : "sse");
  writeNakedBody(body, text, "i", {handle});
}

// During the call, the frame takes in the word that the caller has pushed.
void RegisterSavingCalls::writeAttachBody(IRBuilderBase &body, Function *saver) {
  writeNakedBody(body, R"(pushq %r11
    .cfi_def_cfa_offset 16
    movq 8(%rsp), %r11
    addq %r11, 16(%rsp)
    .cfi_def_cfa_offset 24
    movq __cachefrag_attach@GOTPCREL(%rip), %r11
    call ${0:P}
    .cfi_def_cfa_offset 16
    movq %r11, 16(%rsp)
    popq %r11
    .cfi_def_cfa_offset 8)",
                 "X", {saver});
}

void RegisterSavingCalls::writeSampleBody(IRBuilderBase &body, Value *handle, Function *saver) {
  std::string text =
      formatv(R"(movq {0}@gottpoff(%rip), %r11
    cmpq $$-{1}, %fs:{2}(%r11)
    jl 1f
    cmpq $$0, %fs:{3}(%r11)
    je 1f
    cmpq $$0, ${{0:c}+{4}(%rip)
    jge 2f
    1: movq __cachefrag_sample@GOTPCREL(%rip), %r11
    jmp ${{1:P}
    2:)",
              ThreadStateName, CF_MAX_UNREPORTED_WORK, offsetof(cf_thread_state, countdown),
              offsetof(cf_thread_state, trace_limit), CountersOffsetMember);
  writeNakedBody(body, text, "i,X", {handle, saver});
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

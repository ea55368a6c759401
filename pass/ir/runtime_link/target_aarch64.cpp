#include "ir/runtime_link/target_aarch64.h"

#include "ir/common/llvm_versions.h"
#include "ir/runtime_link/assembly.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace cachefrag {

bool aarch64::isTargetOf(const Module &module) {
  return Triple(module.getTargetTriple()).getArch() == Triple::aarch64;
}

// LLVM would read the thread pointer once in a function, and keep it across a call from which a
// coroutine comes back on another thread. This assembly stays where it is put.
Instruction *aarch64::emitThreadStateAddress(IRBuilderBase &builder) {
  std::string text = ("adrp $0, :gottprel:" + ThreadStateName + "\nldr $0, [$0, :gottprel_lo12:" +
                      ThreadStateName + "]\nmrs x17, tpidr_el0\nadd $0, $0, x17")
                         .str();
  CallInst *address = emitAssembly(builder, builder.getPtrTy(), text, "=&r,~{x17}", {});
  address->setOnlyAccessesInaccessibleMemory();
  return address;
}

// A load waits for the one that its address depends on, even if the dependence is only formal.
Value *aarch64::emitOrderedAfter(IRBuilderBase &builder, Value *address, Value *loaded) {
  Value *zero = emitAssembly(builder, builder.getInt64Ty(), "eor $0, $1, $1", "=r,r", {loaded});
  return builder.CreateGEP(builder.getInt8Ty(), address, zero);
}

// A pair of ours between the two halves of the program's would make its store fail for ever.
bool aarch64::canAddExclusively(const Module &module) {
  return none_of(std::initializer_list<StringRef>{"llvm.aarch64.ldxr.p0", "llvm.aarch64.ldaxr.p0",
                                                  "llvm.aarch64.ldxp", "llvm.aarch64.ldaxp"},
                 [&](StringRef name) { return module.getFunction(name) != nullptr; });
}

// The return from a signal's handler makes an exclusive store fail, and so the loop starts again.
void aarch64::emitCounterAdd(IRBuilderBase &builder, Value *counter, Value *amount) {
  const Function &function = *builder.GetInsertBlock()->getParent();
  if (is_contained(split(function.getFnAttribute("target-features").getValueAsString(), ','),
                   "+lse")) {
    emitAssembly(builder, builder.getVoidTy(), "stadd $1, [$0]", "r,r", {counter, amount});
    return;
  }
  emitAssembly(builder, builder.getVoidTy(), R"(.Lcachefrag_add${:uid}:
    ldxr x16, [$0]
    add x16, x16, $1
    stxr w17, x16, [$0]
    cbnz w17, .Lcachefrag_add${:uid})",
               "r,r,~{x16},~{x17}", {counter, amount});
}

CallingConv::ID aarch64::conventionThatKeepsMost() {
  return LLVM_VERSION_MAJOR >= 17 ? CallingConv::PreserveAll : CallingConv::PreserveMost;
}

// LLVM ignores `nonlazybind` here, but an address that it cannot see through comes from the GOT.
// The runtime's functions all have the ordinary convention on this processor.
void aarch64::bindCallsOfRuntime(Module &module) {
  for (CallInst *call : callsOfRuntime(module)) {
    Function *callee = call->getCalledFunction();
    callee->setCallingConv(CallingConv::C);
    IRBuilder<> builder(call);
    call->setCalledOperand(emitAssembly(builder, builder.getPtrTy(), "", "=r,0", {callee}));
    call->setCallingConv(CallingConv::C);
  }
}

} // namespace cachefrag

#include "ir/common/flow_breaks.h"

#include "ir/common/markers.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace cachefrag {

FlowBreaks::FlowBreaks(const Module &module) {
  for (const Function &function : module)
    if (!function.isDeclaration() && !function.isInterposable() &&
        !function.hasFnAttribute(Attribute::Naked))
      withoutBreaks.insert(&function);

  SmallVector<const Function *> withBreaks;
  auto recheck = [&](const Instruction &instruction) {
    if (breaksAt(instruction) && withoutBreaks.erase(instruction.getFunction()))
      withBreaks.push_back(instruction.getFunction());
  };
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function))
      recheck(instruction);
  while (!withBreaks.empty())
    for (const User *user : withBreaks.pop_back_val()->users())
      if (const auto *call = dyn_cast<CallBase>(user))
        recheck(*call);
}

bool FlowBreaks::maySwitchThread(const Instruction &instruction) const {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call)
    return false;
  if (const auto *assembly = dyn_cast<InlineAsm>(call->getCalledOperand()))
    return assembly->hasSideEffects() && !StringRef(assembly->getAsmString()).trim().empty();
  if (isa<InvokeInst>(call) || call->doesNotReturn() || call->hasFnAttr(Attribute::ReturnsTwice))
    return true;
  const Function *callee = call->getCalledFunction();
  if (callee && callee->isIntrinsic())
    return callee->getName().starts_with("llvm.coro.");
  if (callee && !callee->isDeclaration())
    return !withoutBreaks.contains(callee);
  return !call->hasFnAttr(Attribute::WillReturn) || !call->doesNotThrow();
}

// A volatile access may fault on purpose, and a thread may spin on it or on an atomic.
bool FlowBreaks::breaksAt(const Instruction &instruction) const {
  return maySwitchThread(instruction) || instruction.isVolatile() ||
         (instruction.isAtomic() && instruction.mayReadFromMemory());
}

bool isRealCall(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || call->isInlineAsm() || isMarker(instruction))
    return false;
  const Function *callee = call->getCalledFunction();
  if (const auto *copy = dyn_cast<MemIntrinsic>(call))
    return !isa<Constant>(copy->getLength());
  return !callee || !callee->isIntrinsic();
}

} // namespace cachefrag

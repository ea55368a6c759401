#include "ir/trace/unseen_calls.h"

#include "ir/common/flow_breaks.h"
#include "ir/intake/field_tags.h"
#include "support/numbers.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace cachefrag {
namespace {

StringRef symbolOf(const GlobalValue &global) {
  return GlobalValue::dropLLVMManglingEscape(global.getName());
}

// Empty assembly is only a barrier for the compiler.
bool runsOtherCode(const CallBase &call) {
  if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return !StringRef(assembly->getAsmString()).trim().empty();
  return isRealCall(call) && !isa<IntrinsicInst>(call);
}

// A virtual call has just loaded its table through this pointer, which shows the object's start in
// use. That is all that its argument would show.
const Value *objectOfVirtualCall(const CallBase &call) {
  const auto *entry = dyn_cast<LoadInst>(call.getCalledOperand());
  const auto *table =
      entry ? dyn_cast<LoadInst>(entry->getPointerOperand()->stripInBoundsConstantOffsets())
            : nullptr;
  return table ? table->getPointerOperand() : nullptr;
}

bool mayPointIntoStruct(const Value *value, const DataLayout &layout) {
  if (!value->getType()->isPointerTy() || value->getType()->getPointerAddressSpace() != 0)
    return false;
  const Value *object = getUnderlyingObject(value);
  if (const auto *global = dyn_cast<GlobalValue>(object))
    return !isa<Function>(global) && !global->hasPrivateLinkage(); // as a string literal has
  return !isa<Constant>(object) && !isSmallLocal(object, layout);
}

// Whether code generation may turn it into a jump. It errs towards yes.
bool mayBeTailCall(const CallInst &call) {
  constexpr int MostStepsTried = 32;
  const Instruction *step = call.getNextNode();
  for (int tried = 0; call.isTailCall() && tried < MostStepsTried; tried++) {
    if (isa<ReturnInst>(step))
      return true;
    const BasicBlock *next =
        step->isTerminator() ? step->getParent()->getUniqueSuccessor() : nullptr;
    if (step->isTerminator() ? !next : isRealCall(*step) || isa<LoadInst, StoreInst>(step))
      return false;
    step = next ? &next->front() : step->getNextNode();
  }
  return call.isTailCall();
}

Instruction *returnPointOf(CallBase &call) {
  if (auto *invoke = dyn_cast<InvokeInst>(&call))
    return &*invoke->getNormalDest()->getFirstInsertionPt();
  auto *plain = dyn_cast<CallInst>(&call);
  return plain && !mayBeTailCall(*plain) ? call.getNextNode() : nullptr;
}

} // namespace

void listTracedFunctions(const Module &module, const TracedFunctions &traced, UnitTables &tables) {
  for (const GlobalValue &global : module.global_values())
    if (!global.isDiscardableIfUnused() &&
        traced.contains(dyn_cast<Function>(global.stripPointerCastsAndAliases())))
      tables.tracedFunctions.push_back(
          cf_hash_text_prefix(symbolOf(global).str().c_str(), CF_HASHED_SYMBOL_BYTES));
}

UnseenCall describeUnseenCall(CallBase &call, const TracedFunctions &traced) {
  const auto *callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
  if (!runsOtherCode(call) || traced.contains(callee) || call.doesNotReturn())
    return {};
  UnseenCall unseen;
  const Value *virtualObject = objectOfVirtualCall(call);
  for (unsigned index = 0; index < call.arg_size(); index++)
    if (Value *argument = call.getArgOperand(index);
        mayPointIntoStruct(argument, call.getModule()->getDataLayout()) &&
        !call.doesNotAccessMemory(index) && argument != virtualObject &&
        !is_contained(unseen.addresses, argument))
      unseen.addresses.push_back(argument);
  if (callee)
    unseen.callee = symbolOf(*callee);
  else if (!call.isInlineAsm() && !unseen.addresses.empty())
    unseen.returnPoint = returnPointOf(call);
  return unseen;
}

} // namespace cachefrag

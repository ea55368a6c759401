#include "ir/intake/allocation_marks.h"

#include "allocation_functions.h"
#include "handoff.h"
#include "ir/common/markers.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace cachefrag {

// In C++ the name is mangled.
static bool isNamed(const Function *function, StringRef name) {
  return function && function->isDeclaration() && function->getName().contains(name);
}

bool isAllocationMarkFunction(const Function &function) {
  return isNamed(&function, handoff::FactorMarkFunction) ||
         isNamed(&function, handoff::AllocationMarkFunction);
}

void eraseMark(Instruction *mark) {
  for (User *user : make_early_inc_range(mark->users()))
    if (auto *assumption = dyn_cast<AssumeInst>(user))
      assumption->eraseFromParent();
  if (!mark->use_empty()) // UBSan checks what is assumed
    mark->replaceAllUsesWith(ConstantInt::getTrue(mark->getType()));
  mark->eraseFromParent();
}

void replaceAllocationMarks(Function &function) {
  SmallVector<CallInst *> marks;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && call->getCalledFunction() && isAllocationMarkFunction(*call->getCalledFunction()))
      marks.push_back(call);
  DenseMap<uint32_t, SmallVector<Value *, 2>> factors;
  for (CallInst *mark : marks) {
    auto constant = [&](unsigned index) {
      return cast<ConstantInt>(mark->getArgOperand(index))->getZExtValue();
    };
    SmallVector<Value *, 2> &seen = factors[constant(0)];
    if (isNamed(mark->getCalledFunction(), handoff::FactorMarkFunction)) {
      seen.push_back(mark->getArgOperand(1));
    } else {
      IRBuilder<> builder(mark);
      Value *sizeBytes = mark->getArgOperand(2);
      for (Value *factor : seen)
        sizeBytes =
            sizeBytes == builder.getInt64(1) ? factor : builder.CreateMul(sizeBytes, factor);
      if (seen.size() == constant(3))
        AllocationMarker::create(builder, mark->getArgOperand(1), sizeBytes, constant(0));
      seen.clear();
    }
    eraseMark(mark);
  }
}

static std::optional<AllocationFunction> allocationFunctionOf(const Value *value) {
  const auto *call = dyn_cast<CallBase>(value);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee ? findAllocationFunction(callee->getName()) : std::nullopt;
}

// Whether the memory is only written, compared and freed.
static bool isNeverRead(const Value *address) {
  return all_of(address->uses(), [](const Use &use) {
    const auto *user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst>(user))
      return isNeverRead(user);
    if (isa<StoreInst>(user))
      return use.getOperandNo() == StoreInst::getPointerOperandIndex();
    std::optional<AllocationFunction> callee = allocationFunctionOf(user);
    return isa<ICmpInst>(user) || isMarker(*user) ||
           (isa<MemIntrinsic>(user) && use.getOperandNo() == 0) ||
           (callee && callee->result == AllocationFunction::NoBlock);
  });
}

bool dropMarkersOnUnreadBlocks(Function &function) {
  bool isChanged = false;
  for (AllocationMarker marker : markersOf<AllocationMarker>(function))
    if (allocationFunctionOf(marker.address()) && isNeverRead(marker.address())) {
      marker.call->eraseFromParent();
      isChanged = true;
    }
  return isChanged;
}

} // namespace cachefrag

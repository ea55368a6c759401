// A load can be timed only by a call that comes before it. So once a group has a load that may
// miss, its call stays just before that one, and the group ends at a pointer that is not known
// there. Sites name the fast body's values, and so do the calls until the uses are repaired.
#include "ir/trace/trace_calls.h"

#include "ir/common/markers.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace cachefrag {
namespace {

// Enough for `&a[i + 1]` with a narrow index.
constexpr unsigned MostHoistedLevels = 3;

// Only a copy's first byte is timed, which says little of one that is longer than a line.
constexpr uint64_t MostTimedCopyBytes = 64;

// Reading again must change nothing, which rules out a device's registers.
bool isPlainLoad(const Site &site) {
  if (const auto *copy = dyn_cast<MemTransferInst>(site.instruction)) {
    const auto *length = dyn_cast<ConstantInt>(copy->getLength());
    return !copy->isVolatile() && site.address == copy->getRawSource() && length &&
           !length->isZero() && length->getValue().ule(MostTimedCopyBytes);
  }
  const auto *load = dyn_cast<LoadInst>(site.instruction);
  return load && load->isSimple() && !load->hasMetadata(LLVMContext::MD_nontemporal);
}

// Whether the program could tell that a later load had faulted before it.
bool hasEffect(const Instruction &instruction) {
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  if (isMarker(instruction) || (intrinsic && intrinsic->isAssumeLikeIntrinsic()))
    return false;
  return instruction.mayHaveSideEffects() || instruction.isIntDivRem() ||
         isa<AllocaInst>(instruction);
}

class CallGatherer {
public:
  CallGatherer(const DataLayout &layout, RuntimeLink &runtime) : layout(layout), runtime(runtime) {}

  void addSite(Instruction &instruction, const Site &site) {
    if (site.sizeBytes) {
      flush();
      IRBuilder<> builder(&instruction);
      runtime.emitTraceRangeCall(builder, site.index, site.address, site.sizeBytes);
      return;
    }
    auto [base, offsetBytes] = splitAddress(site.address, layout);
    int64_t stepBytes = SignExtend64<TraceGroup::OffsetBits>(offsetBytes);
    Base shifted(base, uint64_t(offsetBytes) - stepBytes);
    bool isNewBase = !is_contained(bases, shifted);
    // Locals and single globals seldom miss, and an object's later lines overlap its first.
    bool mayMiss =
        isPlainLoad(site) && !isa<Constant, AllocaInst>(base) && loadedBases.insert(base).second;
    if (group.steps.size() == TraceGroup::MostSteps ||
        (isNewBase && bases.size() == TraceGroup::MostBases) ||
        (firstTimed && isNewBase && ((mayMiss && hasPassedEffect) || !isKnownEarly(base, 0))))
      flush();
    if (!is_contained(bases, shifted))
      bases.push_back(shifted);
    if (group.steps.empty())
      group.firstSite = site.index;
    if (!firstTimed) {
      place = &instruction;
      firstTimed = mayMiss ? site.instruction : nullptr;
      hasPassedEffect = false;
    }
    group.steps.push_back({int32_t(stepBytes), shifted != bases.front(),
                           firstTimed && !hasPassedEffect && isPlainLoad(site)});
  }

  void addCount(CountMarker marker) {
    if (!marker.addsOne() || group.counter) {
      IRBuilder<> builder(marker.call);
      runtime.emitCountCall(builder, marker.index(), marker.amount());
      return;
    }
    group.counter = marker.index();
    if (!firstTimed)
      place = marker.call;
  }

  void pass(const Instruction &instruction) { hasPassedEffect |= hasEffect(instruction); }

  void flush() {
    if (!place)
      return;
    IRBuilder<> builder(std::exchange(place, nullptr));
    for (auto [base, shiftBytes] : bases) {
      Value *known = firstTimed ? hoist(builder, base) : base;
      group.bases.push_back(
          shiftBytes ? builder.CreateConstGEP1_64(builder.getInt8Ty(), known, shiftBytes) : known);
    }
    if (group.steps.empty())
      runtime.emitCountCall(builder, *group.counter, builder.getInt64(1));
    else
      runtime.emitTraceCall(builder, group);
    group = {};
    bases.clear();
    firstTimed = nullptr;
  }

private:
  // A pointer, and the part of an offset from it that is too large for a step.
  using Base = std::pair<Value *, uint64_t>;

  // Null unless the value is defined at or after the first timed load.
  Instruction *lateDefinition(Value *value) const {
    auto *definition = dyn_cast<Instruction>(value);
    bool isLate = definition && definition->getParent() == firstTimed->getParent() &&
                  !definition->comesBefore(firstTimed);
    return isLate ? definition : nullptr;
  }

  // Whether the value exists at the call, or plain arithmetic can make it there.
  bool isKnownEarly(Value *value, unsigned level) const {
    const Instruction *late = lateDefinition(value);
    if (!late)
      return true;
    return level < MostHoistedLevels && isa<GetElementPtrInst, CastInst, BinaryOperator>(late) &&
           !late->isIntDivRem() && late->getType()->isIntOrPtrTy() &&
           all_of(
               late->operands(), [&](Value *operand) { return isKnownEarly(operand, level + 1); });
  }

  Value *hoist(IRBuilderBase &builder, Value *value) const {
    const Instruction *late = lateDefinition(value);
    if (!late)
      return value;
    Instruction *copy = late->clone();
    for (Use &operand : copy->operands())
      operand.set(hoist(builder, operand));
    return builder.Insert(copy);
  }

  const DataLayout &layout;
  RuntimeLink &runtime;
  TraceGroup group;
  SmallVector<Base, TraceGroup::MostBases> bases; // the group gets them last
  Instruction *place = nullptr;                   // in the tracing body: the call goes before it
  const Instruction *firstTimed = nullptr; // in the fast body; null while `place` may still move
  bool hasPassedEffect = false;            // since `place`
  SmallPtrSet<const Value *, 8> loadedBases;
};

} // namespace

void addTraceCalls(BasicBlock &block, const SitesByInstruction &sites, const FlowBreaks &breaks,
                   RuntimeLink &runtime) {
  CallGatherer gatherer(block.getModule()->getDataLayout(), runtime);
  for (Instruction &instruction : block) {
    if (auto found = sites.find(&instruction); found != sites.end())
      for (const Site &site : found->second)
        gatherer.addSite(instruction, site);
    if (auto marker = CountMarker::match(instruction))
      gatherer.addCount(*marker);
    gatherer.pass(instruction);
    // A callee's events come next, and a count must be made before a break.
    if (isRealCall(instruction) || breaks.breaksAt(instruction))
      gatherer.flush();
  }
  gatherer.flush();
}

} // namespace cachefrag

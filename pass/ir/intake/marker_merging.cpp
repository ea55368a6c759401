#include "ir/intake/marker_merging.h"

#include "ir/common/flow_breaks.h"
#include "ir/common/flow_graph.h"
#include "ir/common/markers.h"

#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace cachefrag {

// Replaces the markers by one at `place`. It gets a new group, since inlining may have left other
// markers with theirs.
static bool mergeRun(SmallVectorImpl<CountMarker> &run, Instruction *place, Session &session) {
  bool isChanged = run.size() > 1;
  if (isChanged) {
    SmallVector<uint32_t, 4> group;
    for (CountMarker marker : run)
      append_range(group, session.markGroups[marker.index()]);
    IRBuilder<> builder(place);
    CountMarker::create(builder, session.markGroups.size(), builder.getInt64(1));
    session.markGroups.push_back(std::move(group));
    for (CountMarker marker : run)
      marker.call->eraseFromParent();
  }
  run.clear();
  return isChanged;
}

bool mergeCountMarkers(Function &function, Session &session) {
  const FlowBreaks breaks;
  bool isChanged = false;
  SmallVector<CountMarker> run;
  for (BasicBlock &block : function) {
    Instruction *start = firstInsertionPoint(&block);
    for (Instruction &instruction : block) {
      if (auto marker = CountMarker::match(instruction); marker && marker->addsOne()) {
        run.push_back(*marker);
      } else if (instruction.isTerminator() || breaks.breaksAt(instruction)) {
        isChanged |= mergeRun(run, start, session);
        start = instruction.getNextNode();
      }
    }
  }
  return isChanged;
}

bool mergeObjectMarkers(Function &function) {
  const DataLayout &layout = function.getParent()->getDataLayout();
  SmallVector<WeakTrackingVH> oldAddresses;
  for (BasicBlock &block : function) {
    DenseSet<std::tuple<Value *, int64_t, uint32_t>> objects;
    for (ObjectMarker marker : markersIn<ObjectMarker>(ArrayRef{&block})) {
      auto [root, offsetBytes] = splitAddress(marker.address(), layout);
      FieldTag tag = marker.tag();
      offsetBytes -= std::exchange(tag.offsetBytes, 0);
      if (objects.insert({root, offsetBytes, tag.structIndex}).second) {
        auto *definition = dyn_cast<Instruction>(root);
        bool isDefinedHere = definition && definition->getParent() == &block &&
                             !definition->comesBefore(firstInsertionPoint(&block));
        IRBuilder<> builder(isDefinedHere ? definition->getNextNode()
                                          : firstInsertionPoint(&block));
        ObjectMarker::create(
            builder,
            offsetBytes ? builder.CreateConstGEP1_64(builder.getInt8Ty(), root, offsetBytes) : root,
            tag);
      }
      if (isa<Instruction>(marker.address()))
        oldAddresses.emplace_back(marker.address());
      marker.call->eraseFromParent();
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(oldAddresses);
  return !markersOf<ObjectMarker>(function).empty();
}

} // namespace cachefrag

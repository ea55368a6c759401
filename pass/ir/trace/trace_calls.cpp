#include "ir/trace/trace_calls.h"

#include "ir/common/markers.h"

using namespace llvm;

namespace cachefrag {
namespace {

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
    if (!isIntN(TraceGroup::OffsetBits, offsetBytes))
      std::tie(base, offsetBytes) = std::pair(site.address, 0);
    if (group.steps.size() == TraceGroup::MostSteps ||
        (group.bases.size() == TraceGroup::MostBases && !is_contained(group.bases, base)))
      flush();
    if (!is_contained(group.bases, base))
      group.bases.push_back(base);
    if (group.steps.empty())
      group.firstSite = site.index;
    group.steps.push_back({int32_t(offsetBytes), base != group.bases.front()});
    last = &instruction;
  }

  void addCount(CountMarker marker) {
    if (!marker.addsOne() || group.counter) {
      IRBuilder<> builder(marker.call);
      runtime.emitCountCall(builder, marker.index(), marker.amount());
      return;
    }
    group.counter = marker.index();
    last = marker.call;
  }

  void flush() {
    if (!last)
      return;
    IRBuilder<> builder(std::exchange(last, nullptr));
    if (group.steps.empty())
      runtime.emitCountCall(builder, *group.counter, builder.getInt64(1));
    else
      runtime.emitTraceCall(builder, group);
    group = {};
  }

private:
  const DataLayout &layout;
  RuntimeLink &runtime;
  TraceGroup group;
  Instruction *last = nullptr; // of the group; every base is defined by then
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
    // A callee's events come next, and a count must be made before a break.
    if (isRealCall(instruction) || breaks.breaksAt(instruction))
      gatherer.flush();
  }
  gatherer.flush();
}

} // namespace cachefrag

#include "ir/count/reloads.h"

#include "ir/common/flow_graph.h"
#include "ir/common/own_code.h"
#include "ir/count/min_cut.h"

#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace cachefrag {
namespace {

// The cut's costs are whole numbers: this many stand for one run per call.
constexpr double CostPerRun = 4096;
constexpr double LargestCost = 1e12;
// In runs per call: makes one load win over several that together run about as often.
constexpr double LoadSizeCost = 1.0 / 32;
// In a loop the estimates are too rough for that, so there it only breaks ties.
constexpr double LoadSizeCostInLoop = 1 / CostPerRun;

// In runs per call, which is what four nested conditions give. In a loop, such code may be hot.
constexpr double RareFrequency = 1.0 / 16;

struct Place {
  Instruction *before;
  bool isRare;
};

// Every path from the entry or a switch of threads to a use must pass a load: that is a cut.
class ReloadPlanner {
public:
  ReloadPlanner(Function &function, ArrayRef<Instruction *> placeholders,
                SwitchesThread switchesThread)
      : switchesThread(switchesThread), uses(placeholders.begin(), placeholders.end()),
        frequencies(function), cut(2 + 2 * function.size()) {
    for (const BasicBlock &block : function)
      entries.try_emplace(&block, 2 + 2 * entries.size());
    addOption(MinCut::Source, entries[&function.getEntryBlock()], std::nullopt, {});
    for (BasicBlock &block : function) {
      addBlock(block);
      for (BasicBlock *next : distinctSuccessors(&block))
        addOption(entries[&block] + 1, entries[next],
                  canInsertOnEdge(&block, next)
                      ? std::optional(frequencies.costOnEdge(&block, next))
                      : std::nullopt,
                  {nullptr, &block, next});
    }
  }

  SmallVector<Place> solve() {
    cut.solve();
    for (unsigned edge = 0; edge < options.size(); edge++)
      if (const Option &option = options[edge]; cut.isCut(edge))
        places.push_back(
            {option.before ? option.before : insertionPointOnEdge(option.from, option.to),
             option.isRare});
    return std::move(places);
  }

private:
  // A place for a load: before an instruction, or else on an edge.
  struct Option {
    Instruction *before;
    BasicBlock *from, *to;
    bool isRare = false;
  };

  bool isRare(const BasicBlock *block, double runsPerCall) const {
    return runsPerCall < RareFrequency && !frequencies.loopOf(block);
  }

  void addOption(unsigned from, unsigned to, std::optional<double> runsPerCall, Option option) {
    const BasicBlock *block = option.before ? option.before->getParent() : option.from;
    double sizeCost = frequencies.loopOf(block) ? LoadSizeCostInLoop : LoadSizeCost;
    cut.addEdge(from, to,
                runsPerCall ? int64_t(std::min((*runsPerCall + sizeCost) * CostPerRun, LargestCost))
                            : MinCut::Uncuttable);
    option.isRare = runsPerCall && isRare(block, *runsPerCall);
    options.push_back(option);
  }

  void addBlock(BasicBlock &block) {
    unsigned entry = entries[&block];
    double frequency = frequencies.ofBlock(&block);
    enum { AsOnEntry, Valid, Invalid } state = AsOnEntry;
    for (Instruction &instruction : block) {
      if (uses.contains(&instruction)) {
        if (state == AsOnEntry)
          addOption(entry, MinCut::Sink, frequency, {&instruction, nullptr, nullptr});
        else if (state == Invalid)
          places.push_back({&instruction, isRare(&block, frequency)});
        state = Valid;
      } else if (switchesThread(instruction)) {
        state = Invalid;
      }
    }
    // A load would overwrite the flags that a check's branch tests, and is smaller just after it.
    Instruction *last = block.getTerminator();
    if (state != Valid)
      addOption(state == Invalid ? MinCut::Source : entry, entry + 1,
                switchesThread(*last) || isOurs(*last) ? std::nullopt : std::optional(frequency),
                {last, nullptr, nullptr});
  }

  SwitchesThread switchesThread;
  DenseSet<const Instruction *> uses;
  Frequencies frequencies;
  MinCut cut;
  DenseMap<const BasicBlock *, unsigned> entries; // a block's exit is the next vertex
  std::vector<Option> options;                    // by edge of the cut
  SmallVector<Place> places;
};

} // namespace

Instruction *createCountersPlaceholder(IRBuilderBase &builder) {
  return builder.CreateLoad(builder.getPtrTy(), PoisonValue::get(builder.getPtrTy()));
}

void placeReloads(Function &function, ArrayRef<Instruction *> placeholders,
                  SwitchesThread switchesThread, LoadCounters loadCounters) {
  if (placeholders.empty())
    return;
  SmallVector<Place> places = ReloadPlanner(function, placeholders, switchesThread).solve();
  IRBuilder<> builder(&function.getEntryBlock().front());
  AllocaInst *variable = builder.CreateAlloca(builder.getPtrTy());
  for (Place place : places) {
    builder.SetInsertPoint(place.before);
    Value *loaded = loadCounters(builder, place.isRare);
    builder.CreateStore(loaded, variable);
  }
  for (Instruction *placeholder : placeholders)
    placeholder->setOperand(0, variable);
  DominatorTree dominators(function);
  PromoteMemToReg({variable}, dominators);
}

} // namespace cachefrag

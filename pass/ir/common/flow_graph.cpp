#include "ir/common/flow_graph.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace cachefrag {

static bool endsAtEdge(const BasicBlock *from) {
  return from->getUniqueSuccessor() && isa<BranchInst, SwitchInst>(from->getTerminator());
}

bool needsNewBlock(const BasicBlock *from, const BasicBlock *to) {
  return !endsAtEdge(from) && !to->getUniquePredecessor();
}

// In a chain of guards, such as `if (!a) goto fail; if (!b) goto fail;`, LLVM expects each to leave
// half the time, but hot code mostly passes them all. To be wrong about that costs little, since at
// most one of the exits is taken.
static void favourPassingGuards(const Function &function, BranchProbabilityInfo &branches) {
  constexpr unsigned LeastGuards = 5;
  const BranchProbability leaves(1, 5);
  const BranchProbability clearlyRare(1, 3);
  for (const BasicBlock &block : function) {
    const auto *branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!branch || !branch->isConditional() || branch->hasMetadata(LLVMContext::MD_prof) ||
        branches.getEdgeProbability(&block, 0U) < clearlyRare ||
        branches.getEdgeProbability(&block, 1U) < clearlyRare)
      continue;
    for (unsigned exit : {0, 1})
      if (branch->getSuccessor(exit)->hasNPredecessorsOrMore(LeastGuards) &&
          branch->getSuccessor(1 - exit)->getSinglePredecessor()) {
        SmallVector<BranchProbability, 2> chances(2, leaves.getCompl());
        chances[exit] = leaves;
        branches.setEdgeProbability(&block, chances);
      }
  }
}

Frequencies::Frequencies(Function &function)
    : dominators(function), loops(dominators), branches(function, loops, nullptr, &dominators),
      entry(&function.getEntryBlock()) {
  favourPassingGuards(function, branches);
  blocks.calculate(function, branches, loops);
  for (const BasicBlock &from : function)
    for (unsigned index = 0; index < from.getTerminator()->getNumSuccessors(); index++)
      edges[{&from, from.getTerminator()->getSuccessor(index)}] +=
          double(branches.getEdgeProbability(&from, index).getNumerator()) /
          BranchProbability::getDenominator();
}

double Frequencies::ofBlock(const BasicBlock *block) const {
  return double(blocks.getBlockFreq(block).getFrequency()) /
         double(blocks.getBlockFreq(entry).getFrequency());
}

double Frequencies::probability(const BasicBlock *from, const BasicBlock *to) const {
  return edges.lookup({from, to});
}

double Frequencies::costOnEdge(const BasicBlock *from, const BasicBlock *to) const {
  return ofBlock(from) * probability(from, to) * (needsNewBlock(from, to) ? 2 : 1);
}

// A block comes before the header of its loop, so none that leads to a loop is taken.
BlockSet findFailurePaths(const Function &function) {
  BlockSet failing;
  for (const BasicBlock *block : post_order(&function))
    if (!isa<ReturnInst>(block->getTerminator()) &&
        all_of(successors(block), [&](const BasicBlock *next) { return failing.contains(next); }))
      failing.insert(block);
  if (failing.contains(&function.getEntryBlock()))
    failing.clear();
  return failing;
}

SmallSetVector<BasicBlock *, 4> distinctSuccessors(BasicBlock *block) {
  return {succ_begin(block), succ_end(block)};
}

bool canInsertOnEdge(const BasicBlock *from, const BasicBlock *to) {
  return !needsNewBlock(from, to) ||
         (!to->isEHPad() && !isa<IndirectBrInst, CallBrInst>(from->getTerminator()));
}

Instruction *insertionPointOnEdge(BasicBlock *from, BasicBlock *to) {
  if (endsAtEdge(from))
    return from->getTerminator();
  if (to->getUniquePredecessor())
    return firstInsertionPoint(to);
  return SplitKnownCriticalEdge(from->getTerminator(), GetSuccessorNumber(from, to),
                                CriticalEdgeSplittingOptions().setMergeIdenticalEdges())
      ->getTerminator();
}

Instruction *firstInsertionPoint(BasicBlock *block) {
  return &*block->getFirstNonPHIOrDbgOrAlloca();
}

MDNode *rarelyTaken(LLVMContext &context) {
  constexpr uint32_t Odds = 1U << 20;
  return MDBuilder(context).createBranchWeights(1, Odds);
}

} // namespace cachefrag

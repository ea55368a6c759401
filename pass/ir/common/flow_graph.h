// How often code is expected to run, and where code can be put on an edge.
#ifndef CF_PASS_IR_COMMON_FLOW_GRAPH_H
#define CF_PASS_IR_COMMON_FLOW_GRAPH_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace cachefrag {

// Estimates, in runs per call of the function. They describe it as it was when they were made.
class Frequencies {
public:
  explicit Frequencies(llvm::Function &function);

  const llvm::Loop *loopOf(const llvm::BasicBlock *block) const { return loops.getLoopFor(block); }
  double ofBlock(const llvm::BasicBlock *block) const;
  double probability(const llvm::BasicBlock *from, const llvm::BasicBlock *to) const;

  // What one instruction on the edge would cost, with the jump that a new block needs.
  double costOnEdge(const llvm::BasicBlock *from, const llvm::BasicBlock *to) const;

private:
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::BranchProbabilityInfo branches;
  llvm::BlockFrequencyInfo blocks;
  const llvm::BasicBlock *entry;
  llvm::DenseMap<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>, double> edges;
};

using BlockSet = llvm::DenseSet<const llvm::BasicBlock *>;

// The blocks that lead straight to an exception or to a call that never returns, such as abort. A
// function that can end in no other way has none, since that is its usual path.
BlockSet findFailurePaths(const llvm::Function &function);

llvm::SmallSetVector<llvm::BasicBlock *, 4> distinctSuccessors(llvm::BasicBlock *block);

bool needsNewBlock(const llvm::BasicBlock *from, const llvm::BasicBlock *to);
bool canInsertOnEdge(const llvm::BasicBlock *from, const llvm::BasicBlock *to);

// The instruction before which code runs on that edge alone. It may split the edge.
llvm::Instruction *insertionPointOnEdge(llvm::BasicBlock *from, llvm::BasicBlock *to);

// The first instruction before which code may go; in the entry block, that is after its allocas.
llvm::Instruction *firstInsertionPoint(llvm::BasicBlock *block);

// For a branch whose first target is taken almost never.
llvm::MDNode *rarelyTaken(llvm::LLVMContext &context);

} // namespace cachefrag

#endif

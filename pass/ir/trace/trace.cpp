#include "ir/trace/trace.h"

#include "ir/common/flow_graph.h"
#include "ir/common/llvm_versions.h"
#include "ir/common/markers.h"
#include "ir/common/own_code.h"
#include "ir/runtime_link/target.h"
#include "ir/trace/site_timing.h"
#include "ir/trace/trace_calls.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

#include <cmath>

using namespace llvm;

namespace cachefrag {
namespace {

// Work is only an estimate. This bounds what a wrong one can take off the countdown at one check.
constexpr double MostWorkPerCheck = 4096;

bool definesSymbol(const InlineAsm &assembly) {
  static const Regex Definition(
      "(^|[\n;])[ \t]*([A-Za-z_.][A-Za-z0-9_.]*[ \t]*:|\\.(macro|equiv|globl))");
  return Definition.match(assembly.getAsmString());
}

// Code generation folds `pointer + constant` and comparisons into their users, wherever those are.
// It cannot once a value has two definitions, so each block gets its own copy beforehand.
void sinkFoldableValues(Function &function) {
  for (BasicBlock *block : post_order(&function))
    for (Instruction &instruction : make_early_inc_range(reverse(*block))) {
      auto *sum = dyn_cast<GetElementPtrInst>(&instruction);
      if (sum ? !sum->hasAllConstantIndices()
              : !isa<ICmpInst>(instruction) || instruction.getType()->isVectorTy())
        continue;
      SmallDenseMap<BasicBlock *, Instruction *> copies;
      for (Use &use : make_early_inc_range(instruction.uses())) {
        auto *user = cast<Instruction>(use.getUser());
        if (user->getParent() == block || isa<PHINode>(user))
          continue;
        Instruction *&copy = copies[user->getParent()];
        if (!copy)
          copy = IRBuilder<>(firstInsertionPoint(user->getParent())).Insert(instruction.clone());
        use.set(copy);
      }
      if (instruction.use_empty()) {
        salvageDebugInfo(instruction);
        instruction.eraseFromParent();
      }
    }
}

// A block at which both bodies arrive, and from which there is something to trace. It keeps its
// phis, and its code moves to `body`.
struct Check {
  BasicBlock *head;
  BasicBlock *body;
  uint64_t work;
  Instruction *threadState;
};

class TracingBodyBuilder {
public:
  TracingBodyBuilder(Function &function, ArrayRef<Site> sites, BlockSet untraced,
                     const FlowBreaks &breaks, RuntimeLink &runtime)
      : function(function), sites(sites), breaks(breaks), runtime(runtime),
        shared(std::move(untraced)) {}

  TracingBody run() {
    placeChecks();
    cloneBlocks();
    connectClones();
    traceClones();
    for (const Check &check : checks)
      emitCheck(check);
    repairUses();
    for (BasicBlock *clone : make_second_range(clones))
      result.blocks.insert(clone);
    return std::move(result);
  }

private:
  void placeChecks() {
    SetVector<BasicBlock *> heads;
    heads.insert(&function.getEntryBlock());
    for (BasicBlock &block : function)
      if (isa<IndirectBrInst>(block.getTerminator()))
        heads.insert(succ_begin(&block), succ_end(&block));
    std::vector<BasicBlock *> postOrder = cutCycles(heads);
    Frequencies frequencies(function);
    DenseMap<BasicBlock *, double> accesses = expectAccesses(postOrder, heads, frequencies);
    for (BasicBlock *head : heads) {
      shared.insert(head);
      if (auto work = uint64_t(std::ceil(std::min(accesses[head], MostWorkPerCheck)));
          work && !isa<IndirectBrInst>(head->getTerminator()))
        checks.push_back({head, nullptr, work, loadStateBeforeLoop(head, frequencies)});
    }
    for (Check &check : checks) {
      check.body = check.head->splitBasicBlock(firstInsertionPoint(check.head));
      IRBuilder<> builder(check.head->getTerminator());
      if (!check.threadState)
        check.threadState = emitThreadStateAddress(builder);
    }
  }

  // Null unless the head is that of an inner loop without calls. Loading the thread's state takes
  // one instruction, which costs less than keeping it across a call or an interpreter's dispatch.
  Instruction *loadStateBeforeLoop(BasicBlock *head, const Frequencies &frequencies) const {
    const Loop *loop = frequencies.loopOf(head);
    BasicBlock *before = loop && loop->isInnermost() ? loop->getLoopPredecessor() : nullptr;
    auto endsState = [&](const Instruction &step) {
      return isRealCall(step) || isa<IndirectBrInst>(step) ||
             (!isOurs(step) && breaks.maySwitchThread(step));
    };
    if (!before || isa<CallBase>(before->getTerminator()) ||
        any_of(loop->blocks(), [&](const BasicBlock *block) { return any_of(*block, endsState); }))
      return nullptr;
    IRBuilder<> builder(before->getTerminator());
    return emitThreadStateAddress(builder);
  }

  // Adds heads until every cycle holds one. Returns each block after all that it leads to.
  static std::vector<BasicBlock *> cutCycles(SetVector<BasicBlock *> &heads) {
    std::vector<BasicBlock *> postOrder;
    DenseMap<BasicBlock *, bool> isOpen;
    for (size_t next = 0; next < heads.size(); next++) {
      SmallVector<std::pair<BasicBlock *, unsigned>> path;
      if (isOpen.try_emplace(heads[next], true).second)
        path.emplace_back(heads[next], 0);
      while (!path.empty()) {
        auto &[block, tried] = path.back();
        if (tried == block->getTerminator()->getNumSuccessors()) {
          isOpen[block] = false;
          postOrder.push_back(block);
          path.pop_back();
        } else if (BasicBlock *target = block->getTerminator()->getSuccessor(tried++);
                   !heads.contains(target)) {
          if (auto [entry, isNew] = isOpen.try_emplace(target, true); isNew)
            path.emplace_back(target, 0);
          else if (entry->second)
            heads.insert(target);
        }
      }
    }
    return postOrder;
  }

  // For each block, the events expected from its start to the next check.
  DenseMap<BasicBlock *, double> expectAccesses(ArrayRef<BasicBlock *> postOrder,
                                                const SetVector<BasicBlock *> &heads,
                                                const Frequencies &frequencies) {
    constexpr double LeastProbability = 1e-3; // an unlikely access still needs a tracing body
    DenseMap<BasicBlock *, double> accesses;
    for (const Site &site : sites)
      accesses[site.instruction->getParent()]++;
    for (BasicBlock *block : postOrder) {
      double ahead = 0;
      for (BasicBlock *next : distinctSuccessors(block))
        if (!heads.contains(next))
          ahead += frequencies.probability(block, next) * accesses.lookup(next) +
                   (accesses.lookup(next) > 0 ? LeastProbability : 0);
      accesses[block] += ahead;
    }
    for (BasicBlock *block : postOrder)
      if (accesses[block] == 0 && succ_empty(block))
        shared.insert(block);
    return accesses;
  }

  // Whether both bodies use the one block. A second indirect branch would double every edge of an
  // interpreter's dispatch. An exit with nothing to trace is shared as well; joining the fast body
  // any sooner would slow that down.
  bool isShared(BasicBlock *block) const {
    return shared.contains(block) || isa<IndirectBrInst>(block->getTerminator());
  }

  void cloneBlocks() {
    SmallVector<BasicBlock *> pending;
    for (const Check &check : checks)
      pending.push_back(check.body);
    while (!pending.empty()) {
      BasicBlock *block = pending.pop_back_val();
      if (isShared(block) || clones.count(block))
        continue;
      BasicBlock *clone = CloneBasicBlock(block, map, ".traced", &function);
      map[block] = clone;
      clones.insert({block, clone});
      append_range(pending, successors(block));
    }
  }

  // Between bursts, the tracing body runs once for each poll, and its events are dropped.
  void emitCheck(const Check &check) {
    BasicBlock *traced = clones[check.body];
    Instruction *jump = check.head->getTerminator();
    Instruction *before = jump->getPrevNode();
    IRBuilder<> builder(jump);
    ours(builder.CreateCondBr(
        RuntimeLink::emitCountdown(builder, check.threadState, builder.getInt64(check.work)),
        traced, check.body, rarelyTaken(function.getContext())));
    jump->eraseFromParent();
    result.checks[check.head] =
        cast<GetElementPtrInst>(before ? before->getNextNode() : &check.head->front());
    builder.SetInsertPoint(traced, traced->begin());
    runtime.emitSampleCall(builder, sites.front().index);
  }

  Value *counterpart(Value *original) const {
    Value *clone = map.lookup(original);
    return clone ? clone : original;
  }

  // Only branches and phis change here. Other operands keep naming the originals until repairUses.
  void connectClones() {
    for (auto [block, clone] : clones) {
      Instruction *last = clone->getTerminator();
      for (unsigned index = 0; index < last->getNumSuccessors(); index++) {
        BasicBlock *next = last->getSuccessor(index);
        if (BasicBlock *nextClone = clones.lookup(next))
          last->setSuccessor(index, nextClone);
        else
          for (PHINode &phi : next->phis())
            phi.addIncoming(phi.getIncomingValueForBlock(block), clone);
      }
      for (PHINode &phi : clone->phis())
        for (unsigned index = phi.getNumIncomingValues(); index-- > 0;)
          if (BasicBlock *from = clones.lookup(phi.getIncomingBlock(index)))
            phi.setIncomingBlock(index, from);
          else
            phi.removeIncomingValue(index, /*DeletePHIIfEmpty=*/false);
    }
  }

  void traceClones() {
    SitesByInstruction clonedSites;
    for (const Site &site : sites)
      if (auto *clone = cast_or_null<Instruction>(map.lookup(site.instruction)))
        clonedSites[clone].push_back(site);
    for (BasicBlock *clone : make_second_range(clones)) {
      addTraceCalls(*clone, clonedSites, breaks, runtime);
      for (Instruction &instruction : make_early_inc_range(*clone)) {
        dropDebugRecords(instruction);
        if (isMarker(instruction) || isa<DbgInfoIntrinsic>(instruction))
          instruction.eraseFromParent();
      }
    }
  }

  // Each value now has two definitions, and every use must get the one that ran.
  void repairUses() {
    DominatorTree dominators(function);
    SmallVector<Instruction *> originals;
    for (BasicBlock *block : make_first_range(clones))
      for (Instruction &original : *block)
        if (!original.use_empty())
          originals.push_back(&original);
    for (Instruction *original : originals) {
      auto *clone = cast<Instruction>(counterpart(original));
      SSAUpdater updater;
      updater.Initialize(original->getType(), "");
      updater.AddAvailableValue(original->getParent(), original);
      updater.AddAvailableValue(clone->getParent(), clone);
      for (Use *use : SmallVector<Use *>(make_pointer_range(original->uses())))
        if (dominators.dominates(clone, *use))
          use->set(clone);
        else if (auto *user = cast<Instruction>(use->getUser());
                 isa<PHINode>(user) || user->getParent() != original->getParent())
          updater.RewriteUse(*use);
    }
  }

  Function &function;
  ArrayRef<Site> sites;
  const FlowBreaks &breaks;
  RuntimeLink &runtime;
  std::vector<Check> checks;
  BlockSet shared;
  MapVector<BasicBlock *, BasicBlock *> clones;
  ValueToValueMapTy map;
  TracingBody result;
};

} // namespace

bool canAddTracingBody(const Function &function) {
  return !function.isPresplitCoroutine() &&
         none_of(instructions(function), [](const Instruction &instruction) {
           const auto *call = dyn_cast<CallBase>(&instruction);
           const auto *assembly = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
           return instruction.getType()->isTokenTy() || isa<CallBrInst>(instruction) ||
                  (call && call->cannotDuplicate()) || (assembly && definesSymbol(*assembly));
         });
}

void keepTracingBodiesOutOfLoops() {
  auto setUnlessGiven = [](StringRef name, StringRef value) {
    if (cl::Option *option = cl::getRegisteredOptions().lookup(name);
        option && !option->getNumOccurrences())
      option->addOccurrence(0, name, value);
  };
  setUnlessGiven("force-loop-cold-block", "true");
  setUnlessGiven("loop-to-cold-block-ratio", "1000"); // the program's own blocks are seldom so cold
}

TracingBody addTracingBody(Function &function, SiteFinder &siteFinder, const FlowBreaks &breaks,
                           RuntimeLink &runtime) {
  sinkFoldableValues(function);
  BlockSet failurePaths = findFailurePaths(function);
  std::vector<Site> sites = siteFinder.addSites(function, failurePaths);
  if (sites.empty())
    return TracingBody();
  addTimingFlags(sites, siteFinder);
  return TracingBodyBuilder(function, sites, std::move(failurePaths), breaks, runtime).run();
}

} // namespace cachefrag

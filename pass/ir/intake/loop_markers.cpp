#include "ir/intake/loop_markers.h"

#include "ir/common/flow_breaks.h"
#include "ir/common/llvm_versions.h"
#include "ir/intake/field_tags.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace cachefrag {
namespace {

bool isCandidate(const Loop &loop) {
  if (!loop.isInnermost() || !loop.getExitingBlock())
    return false;
  const FlowBreaks breaks;
  bool hasMarker = false;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &instruction : *block) {
      if (isRealCall(instruction) || breaks.breaksAt(instruction))
        return false;
      hasMarker = hasMarker || isMarker(instruction);
    }
  return hasMarker;
}

class LoopCleaner {
public:
  LoopCleaner(Function &function, FunctionAnalysisManager &analyses, Session &session)
      : function(function), analyses(analyses), loops(analyses.getResult<LoopAnalysis>(function)),
        dominators(analyses.getResult<DominatorTreeAnalysis>(function)),
        evolution(analyses.getResult<ScalarEvolutionAnalysis>(function)),
        tagger(*function.getParent(), session) {}

  bool run() {
    bool isChanged = false;
    for (Loop *loop : loops.getLoopsInPreorder())
      if (isCandidate(*loop)) {
        isChanged |= simplifyLoop(loop, &dominators, &loops, &evolution, nullptr, nullptr, false);
        isChanged |= clean(*loop);
      }
    if (!totals.empty()) {
      PromoteMemToReg(totals, dominators);
      flattenBranches();
    }
    return isChanged;
  }

private:
  // Some branches were left only for their markers, and the vectoriser prices selects lower.
  void flattenBranches() {
    analyses.invalidate(function, PreservedAnalyses::none());
    FunctionPassManager passes;
    passes.addPass(SimplifyCFGPass());
    passes.addPass(InstCombinePass());
    passes.run(function, analyses);
  }

  bool clean(Loop &loop) {
    if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() != loop.getLoopLatch() ||
        !loop.getExitBlock())
      return false;
    const SCEV *repeats = evolution.getBackedgeTakenCount(&loop);
    if (isa<SCEVCouldNotCompute>(repeats) || evolution.getTypeSizeInBits(repeats->getType()) > 64)
      return false;
    SCEVExpander expander = makeExpander(evolution);
    Instruction *before = loop.getLoopPreheader()->getTerminator();
    if (!expander.isSafeToExpandAt(repeats, before))
      return false;

    Value *trips = nullptr;
    IRBuilder<> after(&*loop.getExitBlock()->getFirstInsertionPt());
    for (CountMarker marker : markersIn<CountMarker>(loop.blocks())) {
      Value *total = nullptr;
      if (runsOnEveryTrip(marker.call, loop) && isa<Constant>(marker.amount())) {
        Type *type = after.getInt64Ty();
        if (!trips)
          trips = expander.expandCodeFor(
              evolution.getAddExpr(evolution.getNoopOrZeroExtend(repeats, type),
                                   evolution.getOne(type)),
              type, before);
        total = cast<Constant>(marker.amount())->isOneValue()
                    ? trips
                    : after.CreateMul(trips, marker.amount());
      } else {
        total = sumInRegister(marker, loop, after);
      }
      CountMarker::create(after, marker.index(), total);
      marker.call->eraseFromParent();
    }
    for (ObjectMarker marker : markersIn<ObjectMarker>(loop.blocks()))
      moveOut(marker, loop);
    return true;
  }

  bool runsOnEveryTrip(const Instruction *marker, const Loop &loop) const {
    return dominators.dominates(marker->getParent(), loop.getLoopLatch());
  }

  // The vectoriser treats the sum as any other reduction, and fits more narrow ones in a vector.
  Value *sumInRegister(CountMarker marker, const Loop &loop, IRBuilder<> &afterLoop) {
    IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
    bool isNarrow = marker.addsOne() && evolution.getSmallConstantMaxTripCount(&loop) != 0;
    Type *type = isNarrow ? builder.getInt32Ty() : builder.getInt64Ty();
    AllocaInst *total = totals.emplace_back(builder.CreateAlloca(type));
    builder.SetInsertPoint(loop.getLoopPreheader()->getTerminator());
    builder.CreateStore(ConstantInt::get(type, 0), total);
    builder.SetInsertPoint(marker.call);
    Value *amount = builder.CreateTrunc(marker.amount(), type);
    builder.CreateStore(builder.CreateAdd(builder.CreateLoad(type, total), amount), total);
    return afterLoop.CreateZExt(afterLoop.CreateLoad(type, total), afterLoop.getInt64Ty());
  }

  void moveOut(ObjectMarker marker, Loop &loop) {
    bool isHoisted = false;
    if (!tagger.tagAccessesBeside(marker)) {
      if (!loop.makeLoopInvariant(marker.address(), isHoisted))
        return;
      // Behind a condition the address may be no such object; and one object is little to lose.
      IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
      if (runsOnEveryTrip(marker.call, loop))
        ObjectMarker::create(builder, marker.address(), marker.tag());
    }
    marker.call->eraseFromParent();
  }

  Function &function;
  FunctionAnalysisManager &analyses;
  LoopInfo &loops;
  DominatorTree &dominators;
  ScalarEvolution &evolution;
  FieldTagger tagger;
  SmallVector<AllocaInst *> totals;
};

} // namespace

bool moveMarkersOutOfLoops(Function &function, FunctionAnalysisManager &analyses,
                           Session &session) {
  if (function.hasOptNone() || analyses.getResult<LoopAnalysis>(function).empty())
    return false;
  return LoopCleaner(function, analyses, session).run();
}

} // namespace cachefrag

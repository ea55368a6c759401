#include "ir/lowering.h"

#include "ir/common/markers.h"
#include "ir/common/own_code.h"
#include "ir/count/count.h"
#include "ir/count/reloads.h"
#include "ir/heap/heap.h"
#include "ir/runtime_link/target.h"
#include "ir/trace/merged_accesses.h"
#include "ir/trace/trace.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace cachefrag {
namespace {

// Ifunc resolvers run before threads have storage or the runtime is linked. They get their own
// copies of the functions that they call, which the rest of the program may call too.
SetVector<Function *> separateStartupCode(Module &module) {
  SetVector<Function *> startup;
  for (GlobalIFunc &indirect : module.ifuncs())
    if (Function *resolver = indirect.getResolverFunction(); resolver && !resolver->isDeclaration())
      startup.insert(resolver);
  DenseMap<Function *, Function *> copies;
  for (size_t next = 0; next < startup.size(); next++)
    for (Instruction &instruction : instructions(startup[next])) {
      auto *call = dyn_cast<CallBase>(&instruction);
      Function *callee = call ? call->getCalledFunction() : nullptr;
      if (!callee || callee->isDeclaration() || callee->isInterposable() || startup.count(callee))
        continue;
      Function *&copy = copies[callee];
      if (!copy) {
        ValueToValueMapTy map;
        copy = CloneFunction(callee, map);
        copy->setLinkage(GlobalValue::InternalLinkage);
        copy->setComdat(nullptr);
        startup.insert(copy);
      }
      call->setCalledFunction(copy);
    }
  return startup;
}

// The entry block is about to be split, and an alloca outside it would be a dynamic one.
void gatherStaticAllocas(Function &function) {
  BasicBlock &entry = function.getEntryBlock();
  BasicBlock::iterator end = entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &instruction : make_early_inc_range(make_range(end, entry.end())))
    if (auto *local = dyn_cast<AllocaInst>(&instruction); local && local->isStaticAlloca())
      local->moveBefore(entry, entry.begin());
}

// The optimiser took our markers for calls that touch nothing the program can see. Under LTO it
// runs again, and must not believe that of the counters.
void forgetInferredEffects(Function &function) {
  for (auto kind : {Attribute::Memory, Attribute::Speculatable, Attribute::NoSync})
    function.removeFnAttr(kind);
  for (User *user : function.users())
    if (auto *call = dyn_cast<CallBase>(user); call && call->getCalledFunction() == &function)
      call->removeFnAttr(Attribute::Memory);
}

bool skipsForkHandlers(const CallInst &call) {
  StringRef name = call.getCalledFunction() ? call.getCalledFunction()->getName() : "";
  return (name == "_Fork" || name == "clone" || name == "syscall") && !call.isMustTailCall();
}

bool locksAllMemory(const CallInst &call) {
  const Function *callee = call.getCalledFunction();
  return callee && callee->getName() == "mlockall" && callee->isDeclaration() &&
         call.getType()->isIntegerTy(32) && call.arg_size() == 1 &&
         call.getArgOperand(0)->getType() == call.getType() && !call.isMustTailCall();
}

// Names that begin with two underscores are the compiler's and the C library's.
bool mayBeInstrumented(const Function *callee) {
  return !callee || !callee->getName().starts_with("__");
}

// Whether it has no locals in memory, and no calls but those that are likely to become jumps.
bool needsNoFrame(const Function &function) {
  auto endsFunction = [](const CallInst *call) {
    const Instruction *next = call ? call->getNextNode() : nullptr;
    const BasicBlock *after = next ? call->getParent()->getUniqueSuccessor() : nullptr;
    return next && call->isTailCall() && next->isTerminator() &&
           isa<ReturnInst>(after ? &*after->getFirstInsertionPt() : next);
  };
  return !function.hasOptNone() && all_of(instructions(function), [&](const Instruction &step) {
    return !isa<AllocaInst>(step) &&
           (isOurs(step) || !isRealCall(step) || endsFunction(dyn_cast<CallInst>(&step)));
  });
}

void addToCounter(CountMarker marker, function_ref<Value *(IRBuilderBase &)> counters) {
  IRBuilder<> builder(marker.call);
  emitCounterAdd(builder,
                 counterAddress(builder, counters(builder), builder.getInt64(marker.index())),
                 marker.amount());
  marker.call->eraseFromParent();
}

// The thread's state as a check has loaded it, or null. It can be reused if the only way here is
// from that check, and holds no call.
Value *stateFromCheck(const Instruction &place, const TracingBody &tracing) {
  constexpr int MostBlocksTried = 8; // bounds the time; giving up only costs one more load
  const Instruction *last = &place;
  for (int tried = 0; tried < MostBlocksTried; tried++) {
    const BasicBlock *block = last->getParent();
    if (any_of(make_range(block->begin(), last->getIterator()), [](const Instruction &step) {
          return !isOurs(step) && isa<CallBase>(step) && !isa<IntrinsicInst>(step);
        }))
      return nullptr;
    const BasicBlock *before = block->getUniquePredecessor();
    if (!before || isa<CallBase>(before->getTerminator()))
      return nullptr;
    if (GetElementPtrInst *check = tracing.checks.lookup(before))
      return check->getPointerOperand();
    last = before->getTerminator();
  }
  return nullptr;
}

// The tracing body counts through thunks, which find the counters themselves. So just after a
// check, a thread that has none can go there, and the fast body needs no call.
Value *loadCountersAfterCheck(BasicBlock &head, Value *threadState, RuntimeLink &runtime) {
  Instruction *check = head.getTerminator();
  BasicBlock *fast = check->getSuccessor(1);
  IRBuilder<> builder(BasicBlock::Create(head.getContext(), "", head.getParent(), fast));
  builder.SetCurrentDebugLocation(check->getDebugLoc());
  check->setSuccessor(1, builder.GetInsertBlock());
  return runtime.emitCountersAddressOrBranch(builder, threadState, fast, check->getSuccessor(0));
}

void eraseObjectMarkers(Function &function) {
  for (ObjectMarker marker : markersOf<ObjectMarker>(function)) {
    Value *address = marker.address();
    marker.call->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructions(address);
  }
}

// Without -g, instructions have source lines only for the tables' sake, and code generation is
// faster without them. Remarks and sample profiles need them too.
void dropUnwantedLines(Module &module) {
  LLVMContext &context = module.getContext();
  auto usesSamples = [](const Function &function) {
    return function.hasFnAttribute("use-sample-profile");
  };
  // This list leaves out the units whose debug information is not to be written.
  if (module.debug_compile_units().empty() && !context.getLLVMRemarkStreamer() &&
      !context.getDiagHandlerPtr()->isAnyRemarkEnabled() && none_of(module, usesSamples))
    StripDebugInfo(module);
}

class Lowering {
public:
  Lowering(Module &module, const Session &session)
      : module(module), session(session), startup(separateStartupCode(module)), breaks(module),
        siteFinder(session, traced, tables) {}

  void run() {
    SmallVector<Function *> functions;
    for (Function &function : module) {
      // Another unit has the real definition. LTO would inline this one, which is not lowered.
      if (function.hasAvailableExternallyLinkage())
        function.deleteBody();
      if (!function.isDeclaration() && !function.hasFnAttribute(Attribute::Naked))
        functions.push_back(&function);
    }
    if (session.samples)
      keepTracingBodiesOutOfLoops();
    tables.copyUnitFacts(session.frontend);
    for (Function *function : functions) {
      EliminateUnreachableBlocks(*function);
      gatherStaticAllocas(*function);
      if (session.samples)
        markMergedAccesses(*function, session);
      planCounters(*function, breaks, session, tables);
      if (session.samples && !function->hasFnAttribute(IgnoredAttribute) &&
          canAddTracingBody(*function))
        traced.insert(function);
    }
    listTracedFunctions(module, traced, tables);
    RuntimeLink runtime(module, tables.counterCount);
    HeapCalls heap(session, tables, siteFinder, runtime);
    for (Function *function : functions) {
      if (startup.contains(function))
        lowerStartupFunction(*function, runtime);
      else
        lowerFunction(*function, runtime, heap);
      forgetInferredEffects(*function);
    }
    eraseMarkerDeclarations(module);
    runtime.finish(tables, session.frontend);
    dropUnwantedLines(module);
  }

private:
  void lowerStartupFunction(Function &function, RuntimeLink &runtime) {
    eraseObjectMarkers(function);
    for (AllocationMarker marker : markersOf<AllocationMarker>(function))
      marker.call->eraseFromParent();
    for (CountMarker marker : markersOf<CountMarker>(function))
      addToCounter(marker, [&](IRBuilderBase &) { return runtime.spareCounters(); });
    SmallVector<Instruction *> callsOut;
    for (Instruction &instruction : instructions(function))
      if (isRealCall(instruction))
        if (Function *callee = cast<CallBase>(instruction).getCalledFunction();
            !startup.contains(callee) && mayBeInstrumented(callee))
          callsOut.push_back(&instruction);
    for (Instruction *call : callsOut)
      runtime.emitBeforeResolverCall(*call);
  }

  void lowerFunction(Function &function, RuntimeLink &runtime, HeapCalls &heap) {
    bool savesRegisters = session.goesStraightToCodeGen;
    if (!savesRegisters && RegisterSavingCalls::areNeededBy(function)) {
      function.removeFnAttr(Attribute::AlwaysInline);
      function.addFnAttr(Attribute::NoInline);
      savesRegisters = true;
    }
    runtime.useCalls(savesRegisters ? RegisterSavingCalls::suitedTo(function) : std::nullopt);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction); call && skipsForkHandlers(*call)) {
        IRBuilder<> builder(call->getNextNode());
        runtime.emitAfterRawFork(builder);
      } else if (call && locksAllMemory(*call)) {
        runtime.emitAfterMlockall(*call);
      }
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        runtime.announceSystemCall(*call);
    if (session.samples)
      heap.addCalls(function);
    TracingBody tracing;
    if (traced.contains(&function))
      tracing = addTracingBody(function, siteFinder, breaks, runtime);
    eraseObjectMarkers(function);
    lowerCounts(function, tracing, runtime);
    if (session.samples)
      heap.addTests(function, tracing);

    if (session.goesStraightToCodeGen && needsNoFrame(function))
      hideThunkCalls(function);
  }

  void lowerCounts(Function &function, const TracingBody &tracing, RuntimeLink &runtime) {
    SmallVector<Instruction *> counterUses;
    for (CountMarker marker : markersOf<CountMarker>(function))
      addToCounter(marker, [&](IRBuilderBase &builder) {
        return counterUses.emplace_back(createCountersPlaceholder(builder));
      });
    if (!counterUses.empty())
      tuneForCounters(function);

    auto switchesThread = [&](const Instruction &instruction) {
      return !isOurs(instruction) && breaks.maySwitchThread(instruction);
    };
    BlockSet rareBlocks = findFailurePaths(function);
    rareBlocks.insert(tracing.blocks.begin(), tracing.blocks.end());
    auto loadCounters = [&](IRBuilderBase &builder, bool isRare) {
      BasicBlock *block = builder.GetInsertBlock();
      BasicBlock *before = block->getUniquePredecessor();
      // In code that seldom runs, or in a new block on an edge out of it, a call is smaller.
      if (isRare || rareBlocks.contains(block) || rareBlocks.contains(before))
        return runtime.emitCountersCall(builder);
      Value *state = stateFromCheck(*builder.GetInsertPoint(), tracing);
      return state && tracing.checks.count(before) ? loadCountersAfterCheck(*before, state, runtime)
                                                   : runtime.emitCountersAddress(builder, state);
    };
    placeReloads(function, counterUses, switchesThread, loadCounters);
  }

  Module &module;
  const Session &session;
  SetVector<Function *> startup;
  FlowBreaks breaks;
  TracedFunctions traced;
  UnitTables tables;
  SiteFinder siteFinder;
};

} // namespace

void lowerModule(Module &module, const Session &session) { Lowering(module, session).run(); }

} // namespace cachefrag

// RuntimeLink's part in sampling: the countdown, and the thunks that a tracing body calls.
#include "ir/common/flow_graph.h"
#include "ir/runtime_link/runtime_link.h"
#include "ir/runtime_link/thunk_parts.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace cachefrag {

Value *RuntimeLink::emitCountdown(IRBuilderBase &builder, Value *threadState, Value *work) {
  constexpr size_t Offset = offsetof(cf_thread_state, countdown);
  Value *left =
      builder.CreateSub(loadMember(builder, builder.getInt64Ty(), threadState, Offset), work);
  storeMember(builder, left, threadState, Offset);
  return builder.CreateIsNeg(left);
}

static void returnUnless(IRBuilderBase &body, Value *condition) {
  auto *goesOn = BasicBlock::Create(body.getContext(), "", body.GetInsertBlock()->getParent());
  auto *returns = BasicBlock::Create(body.getContext(), "", goesOn->getParent());
  body.CreateCondBr(condition, goesOn, returns);
  ReturnInst::Create(body.getContext(), returns);
  body.SetInsertPoint(goesOn);
}

// `weights` may be null.
static void emitIf(IRBuilderBase &body, Value *condition, MDNode *weights,
                   function_ref<void()> emitBranch) {
  auto *branch = BasicBlock::Create(body.getContext(), "", body.GetInsertBlock()->getParent());
  auto *done = BasicBlock::Create(body.getContext(), "", branch->getParent());
  body.CreateCondBr(condition, branch, done, weights);
  body.SetInsertPoint(branch);
  emitBranch();
  body.CreateBr(done);
  body.SetInsertPoint(done);
}

void RuntimeLink::writeSampleBody(IRBuilderBase &body, Function &thunk) {
  realignStack(thunk);
  returnUnless(body,
               body.CreateIsNeg(loadMember(body, body.getInt64Ty(), emitThreadStateAddress(body),
                                           offsetof(cf_thread_state, countdown))));
  Value *unitSteps = loadMember(body, body.getPtrTy(), handle, offsetof(cf_unit_handle, steps));
  emitIf(body, body.CreateIsNull(unitSteps), nullptr,
         [&] { callRuntime(body, "__cachefrag_unpack_steps", body.getVoidTy(), {handle}); });
  callRuntime(body, "__cachefrag_sample", body.getVoidTy(),
              {handle, body.CreatePtrToInt(thunk.getArg(0), body.getInt32Ty())});
}

void RuntimeLink::emitSampleCall(IRBuilderBase &builder, uint32_t functionSite) {
  callThunk(builder, "sample", Reach::Runtime, builder.getVoidTy(),
            {inSpareRegister(builder, functionSite)}, [&](IRBuilderBase &body, Function &thunk) {
              writeSampleBody(body, thunk);
              return nullptr;
            });
}

// An event's site and size as one word, with the size still 0.
Value *RuntimeLink::emitSiteNumber(IRBuilderBase &body, Value *site) {
  static_assert(offsetof(cf_event, size_bytes) == offsetof(cf_event, site) + sizeof(uint32_t));
  Value *first = loadMember(body, body.getInt32Ty(), handle, offsetof(cf_unit_handle, first_site));
  return body.CreateZExt(body.CreateAdd(first, site), body.getInt64Ty());
}

namespace {
struct ReservedEvents {
  Value *first, *end;
  Value *limit; // of the thread's trace
};
} // namespace

// Takes capacity in the thread's trace and gives its bounds, or returns from the thunk.
static ReservedEvents reserveEvents(IRBuilderBase &body, Value *sizeBytes) {
  Type *pointer = body.getPtrTy();
  Value *state = emitThreadStateAddress(body);
  Value *first = loadMember(body, pointer, state, offsetof(cf_thread_state, trace_cursor));
  Value *end = body.CreateGEP(body.getInt8Ty(), first, sizeBytes);
  Value *limit = loadMember(body, pointer, state, offsetof(cf_thread_state, trace_limit));
  returnUnless(body, body.CreateICmpULE(end, limit));
  storeMember(body, end, state, offsetof(cf_thread_state, trace_cursor));
  return {first, end, limit};
}

// The last argument is the limit, which says whether to call.
void RuntimeLink::emitTimingCall(IRBuilderBase &body, ArrayRef<Value *> arguments) {
  static_assert(CF_LIMIT_ASKS_FOR_TIMING == 1);
  Value *asksForTiming = body.CreatePtrToInt(arguments.back(), body.getInt1Ty());
  emitIf(body, asksForTiming, rarelyTaken(body.getContext()), [&] {
    auto *call =
        cast<CallInst>(callRuntime(body, "__cachefrag_time_loads", body.getVoidTy(), arguments));
    call->setCallingConv(CallingConv::PreserveAll);
    call->getCalledFunction()->setCallingConv(CallingConv::PreserveAll);
  });
}

// Returns the lowest bits, and shifts them out.
static Value *takeBits(IRBuilderBase &builder, Value *&packed, unsigned count) {
  Value *low = builder.CreateAnd(packed, maskTrailingOnes<uint64_t>(count));
  packed = builder.CreateLShr(packed, count);
  return low;
}

void RuntimeLink::writeTraceBody(IRBuilderBase &body, Function &thunk) {
  Type *wide = body.getInt64Ty();
  Value *unitSteps = loadMember(body, body.getPtrTy(), handle, offsetof(cf_unit_handle, steps));
  returnUnless(body, body.CreateIsNotNull(unitSteps));
  Value *packed = thunk.getArg(1);
  Value *stepCount = takeBits(body, packed, CF_STEP_COUNT_BITS);
  auto [first, end, limit] =
      reserveEvents(body, body.CreateMul(stepCount, body.getInt64(sizeof(cf_event))));
  Value *firstStep = body.CreateGEP(body.getInt16Ty(), unitSteps, packed);
  Value *firstSite = emitSiteNumber(body, body.CreateTrunc(packed, body.getInt32Ty()));

  BasicBlock *before = body.GetInsertBlock();
  auto *loop = BasicBlock::Create(module.getContext(), "", &thunk);
  body.CreateBr(loop);
  body.SetInsertPoint(loop);
  auto startAt = [&](Value *start) {
    PHINode *variable = body.CreatePHI(start->getType(), 2);
    variable->addIncoming(start, before);
    return variable;
  };
  PHINode *event = startAt(first);
  PHINode *site = startAt(firstSite);
  PHINode *rest = startAt(firstStep);
  Value *step = body.CreateSExt(body.CreateLoad(body.getInt16Ty(), rest), wide);
  Value *base =
      body.CreateSelect(body.CreateTrunc(step, body.getInt1Ty()), thunk.getArg(2), thunk.getArg(0));
  storeMember(body,
              body.CreateGEP(body.getInt8Ty(), base, body.CreateAShr(step, CF_STEP_OFFSET_SHIFT)),
              event, offsetof(cf_event, address));
  storeMember(body, site, event, offsetof(cf_event, site));
  Value *nextEvent = memberAddress(body, event, sizeof(cf_event));
  event->addIncoming(nextEvent, loop);
  site->addIncoming(body.CreateAdd(site, body.getInt64(1)), loop);
  rest->addIncoming(memberAddress(body, rest, sizeof(int16_t)), loop);
  auto *done = BasicBlock::Create(module.getContext(), "", &thunk);
  body.CreateCondBr(body.CreateICmpULT(nextEvent, end), loop, done);
  body.SetInsertPoint(done);
  emitTimingCall(body, {first, end, firstStep, thunk.getArg(0), thunk.getArg(2), limit});
}

void RuntimeLink::callTraceThunk(IRBuilderBase &builder, ArrayRef<Value *> arguments) {
  callThunk(builder, "trace", Reach::OwnCode, builder.getVoidTy(), arguments,
            [&](IRBuilderBase &body, Function &thunk) {
              writeTraceBody(body, thunk);
              return nullptr;
            });
}

void RuntimeLink::emitTraceCall(IRBuilderBase &builder, const TraceGroup &group) {
  static_assert(TraceGroup::OffsetBits + CF_STEP_OFFSET_SHIFT == 16);
  uint64_t packed = uint64_t(group.firstSite) << CF_STEP_COUNT_BITS | group.steps.size();
  if (group.counter)
    packed = packed << counterBits | *group.counter;
  size_t site = group.firstSite;
  steps.resize(std::max(steps.size(), site + group.steps.size()));
  for (TraceGroup::Step step : group.steps)
    steps[site++] = int16_t(uint32_t(step.offsetBytes) << CF_STEP_OFFSET_SHIFT |
                            (step.isFromSecondBase ? CF_STEP_FROM_SECOND_BASE : 0) |
                            (step.mayBeTimed ? CF_STEP_MAY_BE_TIMED : 0));
  Value *second = group.bases.size() > 1 ? group.bases[1] : UndefValue::get(builder.getPtrTy());
  Value *arguments[] = {group.bases[0], builder.getInt64(packed), second};
  if (!group.counter) {
    callTraceThunk(builder, arguments);
    return;
  }
  callThunk(builder, "count_and_trace", Reach::Runtime, builder.getVoidTy(), arguments,
            [&](IRBuilderBase &body, Function &thunk) {
              Value *counters = emitFreshCountersAddress(body);
              Value *rest = thunk.getArg(1);
              Value *index = takeBits(body, rest, counterBits);
              emitCounterAdd(body, counterAddress(body, counters, index), body.getInt64(1));
              callTraceThunk(body, {thunk.getArg(0), rest, thunk.getArg(2)});
              return nullptr;
            });
}

void RuntimeLink::emitTraceRangeCall(IRBuilderBase &builder, uint32_t site, Value *address,
                                     Value *sizeBytes) {
  callThunk(
      builder, "trace_range", Reach::OwnCode, builder.getVoidTy(),
      {address, builder.getInt32(site), builder.CreateZExtOrTrunc(sizeBytes, builder.getInt64Ty())},
      [&](IRBuilderBase &body, Function &thunk) {
        Value *event = reserveEvents(body, body.getInt64(sizeof(cf_event))).first;
        Value *siteAndSize = body.CreateOr(emitSiteNumber(body, thunk.getArg(1)),
                                           body.CreateShl(thunk.getArg(2), 32));
        storeMember(body, thunk.getArg(0), event, offsetof(cf_event, address));
        storeMember(body, siteAndSize, event, offsetof(cf_event, site));
        return nullptr;
      });
}

} // namespace cachefrag

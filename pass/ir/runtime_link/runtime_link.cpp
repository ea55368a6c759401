#include "ir/runtime_link/runtime_link.h"

#include "ir/common/flow_graph.h"
#include "ir/common/llvm_versions.h"
#include "ir/common/own_code.h"
#include "ir/runtime_link/table_globals.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <linux/prctl.h>

using namespace llvm;

namespace cachefrag {

constexpr int ConstructorPriority = 1;          // as for the other sanitizers
constexpr unsigned RuntimeStackAlignBytes = 16; // even under -mstack-alignment

// A thunk's first argument, if it is a pointer, is passed as `nest`: in a register that holds none
// of the caller's own arguments, which can then stay where they are in its fast body.
static Value *inSpareRegister(IRBuilderBase &builder, uint32_t number) {
  return builder.CreateIntToPtr(builder.getInt64(number), builder.getPtrTy());
}

static Value *memberAddress(IRBuilderBase &builder, Value *object, size_t offsetBytes) {
  return builder.CreateConstGEP1_64(builder.getInt8Ty(), object, offsetBytes);
}

// Volatile, since the runtime changes these behind the compiler's back, and their order matters.
static Value *loadMember(IRBuilderBase &builder, Type *type, Value *object, size_t offsetBytes) {
  return ours(builder.CreateLoad(type, memberAddress(builder, object, offsetBytes), true));
}

static void storeMember(IRBuilderBase &builder, Value *value, Value *object, size_t offsetBytes) {
  ours(builder.CreateStore(value, memberAddress(builder, object, offsetBytes), true));
}

// Mirrors cf_unit_handle.
static Constant *initialHandle(Constant *spare, Constant *tables, unsigned counterBits) {
  IRBuilder<> types(spare->getContext());
  return ConstantStruct::getAnon(
      {types.getInt32(CF_ABI_VERSION), spare, tables, types.getInt64(CF_UNATTACHED),
       types.getInt32(0), types.getInt32(counterBits), ConstantPointerNull::get(types.getPtrTy())});
}

Value *counterAddress(IRBuilderBase &builder, Value *counters, Value *index) {
  return builder.CreateGEP(builder.getInt64Ty(), counters, index);
}

RuntimeLink::RuntimeLink(Module &module, uint32_t counterCount)
    : module(module), counterBits(Log2_64_Ceil(uint64_t(counterCount) + 1)) {
  spare = defineGlobal("", ConstantInt::getFalse(module.getContext()));
  handle = defineGlobal("cachefrag.unit", initialHandle(spare, spare, counterBits));
}

GlobalVariable *RuntimeLink::defineGlobal(StringRef name, Constant *value) {
  auto *global = new GlobalVariable(module, value->getType(), false, GlobalValue::InternalLinkage,
                                    value, name);
  global->setAlignment(Align(alignof(cf_abi_tables)));
  GlobalValue::SanitizerMetadata sanitizers;
  sanitizers.NoAddress = true;
  sanitizers.NoHWAddress = true;
  global->setSanitizerMetadata(sanitizers);
  return global;
}

// As one string, which the assembler handles faster than an array of numbers.
GlobalVariable *RuntimeLink::defineBytes(StringRef name, StringRef bytes) {
  GlobalVariable *table =
      defineGlobal(name, ConstantDataArray::getString(module.getContext(), bytes, false));
  table->setConstant(true);
  return table;
}

Function *RuntimeLink::defineFunction(StringRef name, FunctionType *type, BodyWriter writeBody) {
  Function *function =
      Function::createWithDefaultAttr(type, GlobalValue::InternalLinkage, 0, name, &module);
  for (auto kind : {Attribute::NoUnwind, Attribute::NoInline, Attribute::NoImplicitFloat,
                    Attribute::OptimizeForSize, Attribute::DisableSanitizerInstrumentation,
                    Attribute::NoSanitizeCoverage, Attribute::NoProfile})
    function->addFnAttr(kind);
  function->setUWTableKind(UWTableKind::Async); // stacks are unwound through it
  IRBuilder<> body(BasicBlock::Create(module.getContext(), "", function));
  if (Value *result = writeBody(body, *function))
    body.CreateRet(result);
  else
    body.CreateRetVoid();
  return function;
}

Function *RuntimeLink::getThunk(StringRef name, Reach reach, Type *result,
                                ArrayRef<Value *> arguments, BodyWriter writeBody) {
  SmallString<32> fullName = {"cachefrag.", name};
  if (savingCalls)
    fullName.append({".", savingCalls->registers()});
  if (Function *thunk = module.getFunction(fullName))
    return thunk;
  SmallVector<Type *> types(map_range(arguments, [](Value *value) { return value->getType(); }));
  Function *thunk = defineFunction(fullName, FunctionType::get(result, types, false),
                                   [&](IRBuilderBase &body, Function &self) -> Value * {
                                     if (!savingCalls || !result->isVoidTy())
                                       return writeBody(body, self);
                                     savingCalls->writeJump(body, name, handle);
                                     return nullptr;
                                   });
  // Only the runtime uses vector registers.
  if (reach == Reach::OwnCode || savingCalls)
    thunk->setCallingConv(conventionThatKeepsMost(module));
  else if (result->isVoidTy() || PreserveMostCanReturn)
    thunk->setCallingConv(CallingConv::PreserveMost);
  if (!types.empty() && types.front()->isPointerTy() && canPassNest(module))
    thunk->addParamAttr(0, Attribute::Nest);
  return thunk;
}

static CallInst *emitThunkCall(IRBuilderBase &builder, Function *thunk,
                               ArrayRef<Value *> arguments) {
  CallInst *call = ours(builder.CreateCall(thunk, arguments));
  call->setCallingConv(thunk->getCallingConv());
  if (thunk->hasParamAttribute(0, Attribute::Nest))
    call->addParamAttr(0, Attribute::Nest);
  return call;
}

CallInst *RuntimeLink::callThunk(IRBuilderBase &builder, StringRef name, Reach reach, Type *result,
                                 ArrayRef<Value *> arguments, BodyWriter writeBody) {
  return emitThunkCall(builder, getThunk(name, reach, result, arguments, writeBody), arguments);
}

Value *RuntimeLink::callRuntime(IRBuilderBase &builder, StringRef name, Type *result,
                                ArrayRef<Value *> arguments) {
  SmallVector<Type *> types(map_range(arguments, [](Value *value) { return value->getType(); }));
  FunctionCallee callee = module.getOrInsertFunction(name, FunctionType::get(result, types, false));
  auto *function = cast<Function>(callee.getCallee());
  function->setDoesNotThrow();
  // Binding at the first call takes kilobytes of a stack that may be tiny.
  function->addFnAttr(Attribute::NonLazyBind);
  if (unsigned bytes = module.getOverrideStackAlignment(); bytes && bytes < RuntimeStackAlignBytes)
    builder.GetInsertBlock()->getParent()->addFnAttr(
        Attribute::getWithStackAlignment(module.getContext(), Align(RuntimeStackAlignBytes)));
  return builder.CreateCall(callee, arguments);
}

// A thunk may be called from code that has no frame.
static void realignStack(Function &thunk) { thunk.addFnAttr("stackrealign"); }

Function *RuntimeLink::getAttachThunk() {
  Type *pointer = PointerType::getUnqual(module.getContext());
  return getThunk("attach", Reach::Runtime,
                  savingCalls ? Type::getVoidTy(module.getContext()) : pointer, {},
                  [&](IRBuilderBase &body, Function &thunk) {
                    realignStack(thunk);
                    return callRuntime(body, "__cachefrag_attach", pointer, {handle});
                  });
}

// The assembly is smaller and compiles faster, but its usual path takes a branch. That would slow
// small functions down, so an entry gets the form whose usual path falls through.
Value *RuntimeLink::emitCountersAddress(IRBuilderBase &builder, Value *threadState) {
  if (savingCalls && !builder.GetInsertBlock()->isEntryBlock())
    return RegisterSavingCalls::emitCountersAddress(builder, handle, getAttachThunk(), threadState);
  return emitCountersAddressWithCall(builder,
                                     threadState ? threadState : emitThreadStateAddress(builder));
}

Value *RuntimeLink::emitCountersAddressOrBranch(IRBuilderBase &builder, Value *threadState,
                                                BasicBlock *found, BasicBlock *missing) {
  Type *word = builder.getInt64Ty();
  Value *offset =
      loadMember(builder, word, handle, offsetof(cf_unit_handle, counters_offset_bytes));
  Value *base = loadMember(builder, word, emitOrderedAfter(builder, threadState, offset),
                           offsetof(cf_thread_state, counters_base));
  Value *sum = builder.CreateNSWAdd(offset, base);
  Value *counters = builder.CreateIntToPtr(sum, builder.getPtrTy());
  // The sum is never 0, and unlike a test of the sign, this one fuses with the addition.
  builder.CreateCondBr(builder.CreateICmpSLE(sum, builder.getInt64(0)), missing, found,
                       rarelyTaken(module.getContext()));
  return counters;
}

Value *RuntimeLink::emitCountersAddressWithCall(IRBuilderBase &builder, Value *threadState) {
  BasicBlock *head = builder.GetInsertBlock();
  BasicBlock *next = head->splitBasicBlock(builder.GetInsertPoint());
  auto *missing = BasicBlock::Create(module.getContext(), "", head->getParent(), next);
  head->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(head);
  Value *attached = emitCountersAddressOrBranch(builder, threadState, next, missing);
  builder.SetInsertPoint(missing);
  Value *fresh = savingCalls ? RegisterSavingCalls::emitAttachCall(builder, getAttachThunk())
                             : emitThunkCall(builder, getAttachThunk(), {});
  builder.CreateBr(next);
  builder.SetInsertPoint(&next->front());
  PHINode *counters = builder.CreatePHI(builder.getPtrTy(), 2);
  counters->addIncoming(attached, head);
  counters->addIncoming(fresh, missing);
  return counters;
}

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

void RuntimeLink::writeSampleBody(IRBuilderBase &body, Function &thunk) {
  realignStack(thunk);
  returnUnless(body,
               body.CreateIsNeg(loadMember(body, body.getInt64Ty(), emitThreadStateAddress(body),
                                           offsetof(cf_thread_state, countdown))));
  auto *unpacks = BasicBlock::Create(module.getContext(), "", &thunk);
  auto *samples = BasicBlock::Create(module.getContext(), "", &thunk);
  body.CreateCondBr(
      body.CreateIsNull(loadMember(body, body.getPtrTy(), handle, offsetof(cf_unit_handle, steps))),
      unpacks, samples);
  body.SetInsertPoint(unpacks);
  callRuntime(body, "__cachefrag_unpack_steps", body.getVoidTy(), {handle});
  body.CreateBr(samples);
  body.SetInsertPoint(samples);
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

// The same as emitCountersAddress, at the end of a thunk's block that has no terminator yet.
Value *RuntimeLink::emitFreshCountersAddress(IRBuilderBase &body) {
  Instruction *end = body.CreateUnreachable(); // a block needs an end to be split
  body.SetInsertPoint(end);
  Value *counters = emitCountersAddress(body);
  body.SetInsertPoint(end->getParent());
  end->eraseFromParent();
  return counters;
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
  auto *times = BasicBlock::Create(body.getContext(), "", body.GetInsertBlock()->getParent());
  auto *done = BasicBlock::Create(body.getContext(), "", times->getParent());
  body.CreateCondBr(body.CreatePtrToInt(arguments.back(), body.getInt1Ty()), times, done,
                    rarelyTaken(body.getContext()));
  body.SetInsertPoint(times);
  auto *call =
      cast<CallInst>(callRuntime(body, "__cachefrag_time_loads", body.getVoidTy(), arguments));
  call->setCallingConv(CallingConv::PreserveAll);
  call->getCalledFunction()->setCallingConv(CallingConv::PreserveAll);
  body.CreateBr(done);
  body.SetInsertPoint(done);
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

void RuntimeLink::emitCountCall(IRBuilderBase &builder, uint32_t counter, Value *amount) {
  SmallVector<Value *, 2> arguments = {inSpareRegister(builder, counter)};
  bool addsOne = amount == builder.getInt64(1);
  if (!addsOne)
    arguments.push_back(amount);
  callThunk(builder, addsOne ? "add_one" : "add", Reach::Runtime, builder.getVoidTy(), arguments,
            [&](IRBuilderBase &body, Function &thunk) {
              Value *counters = emitFreshCountersAddress(body);
              Value *index = body.CreatePtrToInt(thunk.getArg(0), body.getInt64Ty());
              emitCounterAdd(body, counterAddress(body, counters, index),
                             addsOne ? amount : thunk.getArg(1));
              return nullptr;
            });
}

Value *RuntimeLink::emitCountersCall(IRBuilderBase &builder) {
  if (savingCalls && !PreserveMostCanReturn)
    return emitCountersAddress(builder);
  return callThunk(builder, "counters", Reach::Runtime, builder.getPtrTy(), {},
                   [&](IRBuilderBase &body, Function &) {
                     return savingCalls ? RegisterSavingCalls::emitCountersAddress(
                                              body, handle, getAttachThunk(), nullptr)
                                        : emitFreshCountersAddress(body);
                   });
}

void RuntimeLink::announceSystemCall(CallBase &call) {
  StringRef name = call.getCalledOperand()->getName();
  unsigned position = name == "syscall" ? 1 : 0;
  if ((name != "prctl" && name != "syscall") || call.arg_size() <= position ||
      !isa<Function>(call.getCalledOperand()) || !call.getArgOperand(0)->getType()->isIntegerTy())
    return;
  Value *argument = call.getArgOperand(position);
  const auto *constant = dyn_cast<ConstantInt>(argument);
  if (!argument->getType()->isIntegerTy() || (constant && !constant->equalsInt(PR_SET_TSC)))
    return;
  IRBuilder<> builder(&call);
  Type *wide = builder.getInt64Ty();
  callRuntime(builder, "__cachefrag_before_system_call", builder.getVoidTy(),
              {position ? builder.CreateSExtOrTrunc(call.getArgOperand(0), wide)
                        : ConstantInt::getSigned(wide, CF_CALL_OF_PRCTL),
               builder.CreateSExtOrTrunc(argument, wide)});
}

void RuntimeLink::emitAfterRawFork(IRBuilderBase &builder) {
  callRuntime(builder, "__cachefrag_after_raw_fork", builder.getVoidTy(), {});
}

void RuntimeLink::emitAfterMlockall(CallInst &call) {
  IRBuilder<> builder(call.getNextNode());
  Value *result = callRuntime(builder, "__cachefrag_after_mlockall", call.getType(),
                              {&call, call.getArgOperand(0)});
  call.replaceUsesWithIf(result, [&](Use &use) { return use.getUser() != result; });
}

// A hidden weak name needs nothing of the loader, which may be half-way through this module.
void RuntimeLink::emitBeforeResolverCall(Instruction &call) {
  IRBuilder<> builder(&call);
  FunctionCallee callee =
      module.getOrInsertFunction("__cachefrag_before_resolver_call", builder.getVoidTy());
  auto *function = cast<Function>(callee.getCallee());
  function->setLinkage(GlobalValue::ExternalWeakLinkage);
  function->setVisibility(GlobalValue::HiddenVisibility);
  function->setDoesNotThrow();
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(builder.CreateIsNotNull(function), &call, /*Unreachable=*/false));
  builder.CreateCall(callee);
}

Value *RuntimeLink::spareCounters() const { return spare; }

void RuntimeLink::finish(const UnitTables &tables, const UnitTables &frontend) {
  LLVMContext &context = module.getContext();
  steps.resize(tables.sites.size());
  Type *room = ArrayType::get(Type::getInt8Ty(context), tables.counterCount * sizeof(uint64_t) +
                                                            steps.size() * sizeof steps[0]);
  handle->setInitializer(initialHandle(
      spare, definePackedTables(module, packTables(tables, frontend, steps)), counterBits));
  spare->replaceAllUsesWith(defineGlobal("cachefrag.spare_counters", Constant::getNullValue(room)));
  std::exchange(spare, nullptr)->eraseFromParent();
  Function *constructor =
      defineFunction("cachefrag.register", FunctionType::get(Type::getVoidTy(context), false),
                     [&](IRBuilderBase &body, Function &) {
                       callRuntime(body, "__cachefrag_register", body.getVoidTy(), {handle});
                       return nullptr;
                     });
  appendToGlobalCtors(module, constructor, ConstructorPriority);
  finishForTarget(module, to_vector(map_range(frontend.arguments, [&](cf_abi_string argument) {
                    return frontend.string(argument);
                  })));
}

} // namespace cachefrag

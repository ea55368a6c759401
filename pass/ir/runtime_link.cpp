#include "ir/runtime_link.h"

#include "ir/flow_graph.h"
#include "ir/llvm_versions.h"
#include "ir/own_code.h"
#include "ir/target.h"

#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace cachefrag {

constexpr int ConstructorPriority = 1; // as for the other sanitizers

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
static Constant *initialHandle(Constant *spare, Constant *tables) {
  IRBuilder<> types(spare->getContext());
  return ConstantStruct::getAnon({types.getInt32(CF_ABI_VERSION), spare, tables,
                                  types.getInt64(CF_UNATTACHED), types.getInt32(0)});
}

Value *counterAddress(IRBuilderBase &builder, Value *counters, Value *index) {
  return builder.CreateGEP(builder.getInt64Ty(), counters, index);
}

RuntimeLink::RuntimeLink(Module &module, uint32_t counterCount) : module(module) {
  Type *counters = ArrayType::get(Type::getInt64Ty(module.getContext()), counterCount);
  spare = defineGlobal("cachefrag.spare_counters", Constant::getNullValue(counters));
  handle = defineGlobal("cachefrag.unit", initialHandle(spare, spare));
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

Function *RuntimeLink::defineFunction(StringRef name, FunctionType *type, BodyWriter writeBody) {
  Function *function =
      Function::createWithDefaultAttr(type, GlobalValue::InternalLinkage, 0, name, &module);
  for (auto kind : {Attribute::NoUnwind, Attribute::NoInline, Attribute::NoImplicitFloat,
                    Attribute::DisableSanitizerInstrumentation, Attribute::NoSanitizeCoverage,
                    Attribute::NoProfile})
    function->addFnAttr(kind);
  function->setUWTableKind(UWTableKind::Async); // stacks are unwound through it
  IRBuilder<> body(BasicBlock::Create(module.getContext(), "", function));
  if (Value *result = writeBody(body, *function))
    body.CreateRet(result);
  else
    body.CreateRetVoid();
  return function;
}

CallInst *RuntimeLink::callThunk(IRBuilderBase &builder, StringRef name, CallingConv::ID convention,
                                 Type *result, ArrayRef<Value *> arguments, BodyWriter writeBody) {
  Function *thunk = module.getFunction(name);
  if (!thunk) {
    SmallVector<Type *> types(map_range(arguments, [](Value *value) { return value->getType(); }));
    thunk = defineFunction(name, FunctionType::get(result, types, false), writeBody);
    thunk->setCallingConv(result->isVoidTy() || PreserveMostCanReturn ? convention
                                                                      : CallingConv::C);
  }
  CallInst *call = ours(builder.CreateCall(thunk, arguments));
  call->setCallingConv(thunk->getCallingConv());
  return call;
}

Value *RuntimeLink::callRuntime(IRBuilderBase &builder, StringRef name, Type *result,
                                ArrayRef<Value *> arguments) {
  SmallVector<Type *> types(map_range(arguments, [](Value *value) { return value->getType(); }));
  FunctionCallee callee = module.getOrInsertFunction(name, FunctionType::get(result, types, false));
  auto *function = cast<Function>(callee.getCallee());
  function->setDoesNotThrow();
  // Binding at the first call takes kilobytes of a stack that may be tiny.
  function->addFnAttr(Attribute::NonLazyBind);
  return builder.CreateCall(callee, arguments);
}

Value *RuntimeLink::emitCountersAddress(IRBuilderBase &builder, Value *threadState) {
  Type *word = builder.getInt64Ty();
  Value *offset =
      loadMember(builder, word, handle, offsetof(cf_unit_handle, counters_offset_bytes));
  Value *base = loadMember(builder, word, threadState, offsetof(cf_thread_state, counters_base));
  Value *sum = builder.CreateAdd(offset, base);
  Value *attached = builder.CreateIntToPtr(sum, builder.getPtrTy());
  BasicBlock *head = builder.GetInsertBlock();
  Instruction *next = &*builder.GetInsertPoint();
  Instruction *slowEnd = SplitBlockAndInsertIfThen(builder.CreateIsNeg(sum), next, false,
                                                   rarelyTaken(module.getContext()));
  builder.SetInsertPoint(slowEnd);
  Value *fresh =
      callThunk(builder, "cachefrag.attach", CallingConv::PreserveMost, builder.getPtrTy(), {},
                [&](IRBuilderBase &body, Function &) {
                  return callRuntime(body, "__cachefrag_attach", body.getPtrTy(), {handle});
                });
  builder.SetInsertPoint(next);
  PHINode *counters = builder.CreatePHI(builder.getPtrTy(), 2);
  counters->addIncoming(attached, head);
  counters->addIncoming(fresh, slowEnd->getParent());
  return counters;
}

Value *RuntimeLink::emitCountdown(IRBuilderBase &builder, Value *threadState, Value *ticks) {
  constexpr size_t Offset = offsetof(cf_thread_state, countdown_ticks);
  Value *left =
      builder.CreateSub(loadMember(builder, builder.getInt64Ty(), threadState, Offset), ticks);
  storeMember(builder, left, threadState, Offset);
  return builder.CreateIsNeg(left);
}

Value *RuntimeLink::emitSampleCall(IRBuilderBase &builder, uint32_t functionSite) {
  return callThunk(
      builder, "cachefrag.sample", CallingConv::PreserveMost, builder.getInt1Ty(),
      {builder.getInt32(functionSite)}, [&](IRBuilderBase &body, Function &thunk) {
        callRuntime(body, "__cachefrag_sample", body.getVoidTy(), {handle, thunk.getArg(0)});
        return body.CreateIsNotNull(loadMember(body, body.getPtrTy(), emitThreadStateAddress(body),
                                               offsetof(cf_thread_state, trace_limit)));
      });
}

// It calls nothing and uses no vector register, so it has next to nothing to save.
void RuntimeLink::writeTraceBody(IRBuilderBase &body, Function &thunk) {
  static_assert(offsetof(cf_event, size_bytes) == offsetof(cf_event, site) + sizeof(uint32_t));
  Type *pointer = body.getPtrTy();
  Value *state = emitThreadStateAddress(body);
  Value *cursor = loadMember(body, pointer, state, offsetof(cf_thread_state, trace_cursor));
  Value *limit = loadMember(body, pointer, state, offsetof(cf_thread_state, trace_limit));
  auto *append = BasicBlock::Create(module.getContext(), "", &thunk);
  auto *done = BasicBlock::Create(module.getContext(), "", &thunk);
  body.CreateCondBr(body.CreateICmpULT(cursor, limit), append, done);

  body.SetInsertPoint(append);
  storeMember(body, memberAddress(body, cursor, sizeof(cf_event)), state,
              offsetof(cf_thread_state, trace_cursor));
  Value *firstSite =
      loadMember(body, body.getInt32Ty(), handle, offsetof(cf_unit_handle, first_site));
  Value *siteAndSize =
      body.CreateZExt(body.CreateAdd(firstSite, thunk.getArg(1)), body.getInt64Ty());
  if (thunk.arg_size() > 2)
    siteAndSize = body.CreateOr(siteAndSize, body.CreateShl(thunk.getArg(2), 32));
  storeMember(body, thunk.getArg(0), cursor, offsetof(cf_event, address));
  storeMember(body, siteAndSize, cursor, offsetof(cf_event, site));
  body.CreateBr(done);
  body.SetInsertPoint(done);
}

void RuntimeLink::emitTraceCall(IRBuilderBase &builder, Value *address, uint32_t site,
                                Value *sizeBytes) {
  SmallVector<Value *, 3> arguments = {address, builder.getInt32(site)};
  if (sizeBytes)
    arguments.push_back(builder.CreateZExtOrTrunc(sizeBytes, builder.getInt64Ty()));
  callThunk(builder, sizeBytes ? "cachefrag.trace_range" : "cachefrag.trace",
            CallingConv::PreserveAll, builder.getVoidTy(), arguments,
            [&](IRBuilderBase &body, Function &thunk) {
              writeTraceBody(body, thunk);
              return nullptr;
            });
}

void RuntimeLink::emitCountCall(IRBuilderBase &builder, uint32_t counter, Value *amount) {
  callThunk(builder, "cachefrag.add", CallingConv::PreserveMost, builder.getVoidTy(),
            {builder.getInt64(counter), amount}, [&](IRBuilderBase &body, Function &thunk) {
              Instruction *end = body.CreateUnreachable(); // a block needs an end to be split
              body.SetInsertPoint(end);
              Value *counters = emitCountersAddress(body, emitThreadStateAddress(body));
              emitCounterAdd(body, counterAddress(body, counters, thunk.getArg(0)),
                             thunk.getArg(1));
              body.SetInsertPoint(end->getParent());
              end->eraseFromParent();
              return nullptr;
            });
}

void RuntimeLink::emitAfterRawFork(IRBuilderBase &builder) {
  callRuntime(builder, "__cachefrag_after_raw_fork", builder.getVoidTy(), {});
}

Value *RuntimeLink::spareCounters() const { return spare; }

void RuntimeLink::finish(const UnitTables &tables) {
  LLVMContext &context = module.getContext();
  GlobalVariable *constantTables = defineGlobal(
      "cachefrag.tables", ConstantDataArray::getString(context, tables.serialize(), false));
  constantTables->setConstant(true);
  handle->setInitializer(initialHandle(spare, constantTables));
  Function *constructor =
      defineFunction("cachefrag.register", FunctionType::get(Type::getVoidTy(context), false),
                     [&](IRBuilderBase &body, Function &) {
                       callRuntime(body, "__cachefrag_register", body.getVoidTy(), {handle});
                       return nullptr;
                     });
  appendToGlobalCtors(module, constructor, ConstructorPriority);
}

} // namespace cachefrag

#include "ir/runtime_link/runtime_link.h"

#include "ir/common/flow_graph.h"
#include "ir/common/llvm_versions.h"
#include "ir/common/own_code.h"
#include "ir/runtime_link/table_globals.h"
#include "ir/runtime_link/thunk_parts.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <linux/prctl.h>

using namespace llvm;

namespace cachefrag {

constexpr int ConstructorPriority = 1;          // as for the other sanitizers
constexpr unsigned RuntimeStackAlignBytes = 16; // even under -mstack-alignment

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

// The same as emitCountersAddress, at the end of a thunk's block that has no terminator yet.
Value *RuntimeLink::emitFreshCountersAddress(IRBuilderBase &body) {
  Instruction *end = body.CreateUnreachable(); // a block needs an end to be split
  body.SetInsertPoint(end);
  Value *counters = emitCountersAddress(body);
  body.SetInsertPoint(end->getParent());
  end->eraseFromParent();
  return counters;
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

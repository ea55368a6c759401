#include "ir/heap/heap.h"

#include "ir/common/flow_graph.h"
#include "ir/common/markers.h"
#include "ir/common/own_code.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

using namespace llvm;

namespace cachefrag {
namespace {

constexpr StringLiteral AllocatedFunction = "__cachefrag_allocated";

SmallVector<CallBase *> callsOf(Function &function) {
  SmallVector<CallBase *> calls;
  for (Instruction &instruction : instructions(function))
    if (isa<CallInst, InvokeInst>(instruction))
      calls.push_back(cast<CallBase>(&instruction));
  return calls;
}

// Nothing for a function of the same name that has other parameters.
std::optional<AllocationFunction> allocationFunctionOf(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  std::optional<AllocationFunction> known =
      callee ? findAllocationFunction(callee->getName()) : std::nullopt;
  if (!known || call.isMustTailCall() || call.hasOperandBundles() || callee->isVarArg() ||
      call.arg_size() < std::max(known->firstFactor + known->factorCount, 1U))
    return std::nullopt;
  Type *pointer = PointerType::getUnqual(call.getContext());
  bool takesPointer = known->frees || known->result == AllocationFunction::StoresBlock ||
                      known->result == AllocationFunction::CopiesText;
  bool returnsPointer = known->result == AllocationFunction::ReturnsBlock ||
                        known->result == AllocationFunction::CopiesText;
  if ((takesPointer && call.getArgOperand(0)->getType() != pointer) ||
      (returnsPointer && call.getType() != pointer) ||
      (known->result == AllocationFunction::StoresBlock && !call.getType()->isIntegerTy()))
    return std::nullopt;
  for (unsigned index = 0; index < known->factorCount; index++)
    if (!call.getArgOperand(known->firstFactor + index)->getType()->isIntegerTy(64))
      return std::nullopt;
  return known;
}

// Many libraries keep malloc and free in pointers that their users may change.
void callLibraryDirectlyIfMeant(CallBase &call) {
  // `this` is dereferenceable, which leaves out virtual calls.
  if (!call.isIndirectCall() || call.isMustTailCall() || call.hasOperandBundles() ||
      call.getCallingConv() != CallingConv::C || call.arg_empty() ||
      call.getParamDereferenceableBytes(0) || call.hasStructRetAttr() || call.hasByValArgument())
    return;
  IRBuilder<> types(call.getContext());
  Type *pointer = types.getPtrTy();
  Type *size = types.getInt64Ty();
  const std::pair<StringRef, FunctionType *> candidates[] = {
      {"malloc", FunctionType::get(pointer, {size}, false)},
      {"calloc", FunctionType::get(pointer, {size, size}, false)},
      {"realloc", FunctionType::get(pointer, {pointer, size}, false)},
      {"free", FunctionType::get(types.getVoidTy(), {pointer}, false)}};
  for (auto [name, type] : candidates) {
    if (type != call.getFunctionType())
      continue;
    auto *callee =
        dyn_cast<Function>(call.getModule()->getOrInsertFunction(name, type).getCallee());
    if (callee && callee->getFunctionType() == type && callee->getCallingConv() == CallingConv::C)
      promoteCallWithIfThenElse(call, callee);
  }
}

// Null where only a function that the program may have replaced could tell.
Value *emitTextBytes(IRBuilderBase &builder, CallBase &call) {
  Module &module = *call.getModule();
  SmallVector<Value *, 2> arguments(call.args());
  StringRef name = arguments.size() == 1 ? "strlen" : "strnlen";
  const GlobalValue *known = module.getNamedValue(name);
  if (call.isNoBuiltin() || !call.getCalledFunction()->isDeclaration() || arguments.size() > 2 ||
      (known && (!isa<Function>(known) || !known->isDeclaration())))
    return nullptr;
  FunctionCallee length = module.getOrInsertFunction(
      name, FunctionType::get(builder.getInt64Ty(), call.getFunctionType()->params(), false));
  return builder.CreateAdd(ours(builder.CreateCall(length, arguments)), builder.getInt64(1));
}

// The only marker on the call's result, if that names the whole block.
std::optional<AllocationMarker> markerOfBlock(CallBase &call, ArrayRef<Value *> factors) {
  SmallVector<AllocationMarker, 1> markers;
  for (User *user : call.users())
    if (auto marker = AllocationMarker::match(*cast<Instruction>(user)))
      markers.push_back(*marker);
  if (markers.size() == 1 && factors.size() == 1 && markers[0].sizeBytes() == factors[0])
    return markers[0];
  return std::nullopt;
}

// CF_COVERS_POINT. A stale density only makes the call more frequent.
void callOnlyIfPointIsCovered(CallInst &call) {
  static_assert(offsetof(cf_heap_handle, point_density) == 0);
  IRBuilder<> builder(&call);
  Type *narrow = builder.getInt32Ty();
  Value *density = ours(builder.CreateLoad(builder.getInt64Ty(), call.getArgOperand(3)));
  Value *phase = builder.CreateNeg(builder.CreateMul(
      builder.CreatePtrToInt(call.getArgOperand(0), narrow), builder.CreateTrunc(density, narrow)));
  Value *isCovered = builder.CreateICmpULT(builder.CreateZExt(phase, builder.getInt64Ty()),
                                           builder.CreateMul(call.getArgOperand(1), density));
  Instruction *end =
      SplitBlockAndInsertIfThen(isCovered, &call, false, rarelyTaken(call.getContext()));
  call.moveBefore(*end->getParent(), end->getIterator());
}

bool isReport(const CallBase &call) {
  return call.getCalledFunction() && call.getCalledFunction()->getName() == AllocatedFunction;
}

// What the call's attributes say of the library's function does not hold for a thunk.
void redirect(CallBase &call, Function *thunk) {
  bool doesNotThrow = call.doesNotThrow();
  call.setCalledFunction(thunk);
  call.setAttributes({});
  if (doesNotThrow)
    call.setDoesNotThrow();
}

bool onlyReturnsAfter(const Instruction &instruction) {
  const Instruction *next = instruction.getNextNode();
  const BasicBlock *after =
      next->isTerminator() ? next->getParent()->getUniqueSuccessor() : nullptr;
  return isa<ReturnInst>(after ? &*after->getFirstInsertionPt() : next);
}

// CF_FILTER_SLOT.
Value *emitFilterTest(IRBuilderBase &builder, Value *address) {
  Module &module = *builder.GetInsertBlock()->getModule();
  Type *byte = builder.getInt8Ty();
  Value *filter =
      module.getOrInsertGlobal("__cachefrag_filter", ArrayType::get(byte, 1U << CF_FILTER_BITS));
  Value *product = builder.CreateMul(builder.CreatePtrToInt(address, builder.getInt32Ty()),
                                     builder.getInt32(CF_FILTER_MULTIPLIER));
  Value *slot =
      builder.CreateZExt(builder.CreateLShr(product, 32 - CF_FILTER_BITS), builder.getInt64Ty());
  return builder.CreateIsNotNull(
      ours(builder.CreateLoad(byte, builder.CreateGEP(byte, filter, slot), /*isVolatile=*/true)));
}

} // namespace

// A line of std::allocator helps nobody, so the debug information may know a better one. Code for
// the library's own structs is shared by unrelated containers, so no one caller can stand for all.
cf_abi_allocation HeapCalls::describe(CallInst &marker, uint32_t frontendSite) {
  const UnitTables &frontend = session.frontend;
  const cf_abi_site &site = frontend.sites[frontendSite];
  const cf_abi_struct &record = frontend.structs[site.struct_index];
  bool isInLibrary = (site.flags & CF_ALLOCATION_CONTAINER) && marker.getDebugLoc();
  const Instruction *call = isInLibrary && !(record.flags & CF_STRUCT_SYSTEM)
                                ? siteFinder.findUsersCall(marker)
                                : nullptr;
  return {record.id, site.size_bytes, site.flags,
          isInLibrary ? siteFinder.placeOf(call ? *call : marker)
                      : tables.copyPlace(frontend, site.place),
          tables.addString(frontend.string(site.variable))};
}

void HeapCalls::emitCall(IRBuilderBase &builder, Value *address, Value *sizeBytes,
                         const cf_abi_allocation &site) {
  if (!handle) // mirrors cf_heap_handle
    handle = runtime.defineGlobal(
        "cachefrag.heap",
        ConstantStruct::getAnon({builder.getInt64(CF_FIRST_POINT_DENSITY), runtime.unitHandle()}));
  StringRef bytes(reinterpret_cast<const char *>(&site), sizeof site);
  GlobalVariable *&row = sites[bytes];
  if (!row) {
    row = runtime.defineBytes("cachefrag.allocation_site", bytes);
    row->setLinkage(GlobalValue::PrivateLinkage);
  }
  ours(cast<CallInst>(runtime.callRuntime(builder, AllocatedFunction, builder.getVoidTy(),
                                          {address, sizeBytes, row, handle})));
}

void HeapCalls::addCallAfter(CallBase &call, const AllocationFunction &callee) {
  auto *invoke = dyn_cast<InvokeInst>(&call);
  BasicBlock *next = invoke ? invoke->getNormalDest() : nullptr;
  if (next && !next->getSinglePredecessor())
    next = SplitEdge(call.getParent(), next);
  IRBuilder<> builder(next ? firstInsertionPoint(next) : call.getNextNode());
  builder.SetCurrentDebugLocation(call.getDebugLoc());

  SmallVector<Value *, 2> factors;
  for (unsigned index = 0; index < callee.factorCount; index++)
    factors.push_back(call.getArgOperand(callee.firstFactor + index));
  if (factors.size() == 2 && isa<Constant>(factors[0]) && isa<Constant>(factors[1]))
    factors = {builder.CreateMul(factors[0], factors[1])};
  std::optional<AllocationMarker> marker = markerOfBlock(call, factors);
  Value *sizeBytes = factors.empty()       ? emitTextBytes(builder, call)
                     : factors.size() == 1 ? factors[0]
                                           : builder.CreateMul(factors[0], factors[1]);
  if (!sizeBytes)
    return;
  Value *address = &call;
  if (callee.result == AllocationFunction::StoresBlock)
    address =
        builder.CreateSelect(builder.CreateIsNull(&call),
                             ours(builder.CreateLoad(builder.getPtrTy(), call.getArgOperand(0))),
                             ConstantPointerNull::get(builder.getPtrTy()));

  StringRef symbol = call.getCalledFunction()->getName();
  cf_abi_allocation site =
      marker ? describe(*marker->call, marker->site())
             : cf_abi_allocation{0, 0, 0, siteFinder.placeOf(call),
                                 tables.addString(symbol.starts_with("_Z") ? "new" : symbol)};
  site.flags |= CF_ALLOCATION_BLOCK;
  emitCall(builder, address, sizeBytes, site);
  if (marker)
    marker->call->eraseFromParent();
}

void HeapCalls::addCalls(Function &function) {
  for (CallBase *call : callsOf(function))
    callLibraryDirectlyIfMeant(*call);
  SmallVector<std::pair<CallBase *, AllocationFunction>> allocations;
  for (CallBase *call : callsOf(function))
    if (auto callee = allocationFunctionOf(*call);
        callee && callee->result != AllocationFunction::NoBlock)
      allocations.emplace_back(call, *callee);
  for (auto [call, callee] : allocations)
    addCallAfter(*call, callee);
  for (AllocationMarker marker : markersOf<AllocationMarker>(function)) {
    IRBuilder<> builder(marker.call);
    emitCall(builder, marker.address(), marker.sizeBytes(), describe(*marker.call, marker.site()));
    marker.call->eraseFromParent();
  }
}

// It ends in a jump, so the allocator sees the program's own return address.
Function *HeapCalls::freeingThunk(Function &callee) {
  std::string name = ("cachefrag." + callee.getName()).str();
  if (Function *thunk = callee.getParent()->getFunction(name))
    return thunk;
  Function *thunk = runtime.defineFunction(
      name, callee.getFunctionType(), [&](IRBuilderBase &body, Function &self) {
        SmallVector<Value *> arguments(make_pointer_range(self.args()));
        auto *isFollowed = BasicBlock::Create(self.getContext(), "", &self);
        auto *goOn = BasicBlock::Create(self.getContext(), "", &self);
        BasicBlock *entry = body.GetInsertBlock();
        SmallVector<Value *> slots(map_range(
            arguments, [&](Value *value) { return body.CreateAlloca(value->getType()); }));
        body.CreateCondBr(emitFilterTest(body, arguments[0]), isFollowed, goOn,
                          rarelyTaken(self.getContext()));
        // If registers kept the arguments across this call, every path would have to save those.
        body.SetInsertPoint(isFollowed);
        for (auto [argument, slot] : zip(arguments, slots))
          ours(body.CreateStore(argument, slot, /*isVolatile=*/true));
        runtime.callRuntime(body, "__cachefrag_freeing", body.getVoidTy(), {arguments[0]});
        for (auto [argument, slot] : zip(arguments, slots)) {
          PHINode *kept = IRBuilder<>(goOn).CreatePHI(argument->getType(), 2);
          kept->addIncoming(argument, entry);
          kept->addIncoming(ours(body.CreateLoad(kept->getType(), slot, true)), isFollowed);
          argument = kept;
        }
        body.CreateBr(goOn);
        body.SetInsertPoint(goOn);
        CallInst *call = body.CreateCall(&callee, arguments);
        call->setTailCallKind(CallInst::TCK_MustTail);
        return call->getType()->isVoidTy() ? nullptr : call;
      });
  if (!callee.doesNotThrow())
    thunk->removeFnAttr(Attribute::NoUnwind);
  return thunk;
}

// A wrapper that ends in a jump to the allocator would need a frame for our call, on all its paths.
// So it jumps to a thunk that makes both calls.
bool HeapCalls::moveIntoThunk(CallInst &report) {
  auto *call = dyn_cast<CallInst>(report.getArgOperand(0));
  if (!call || !call->isTailCall() || call->getNextNode() != &report || !onlyReturnsAfter(report) ||
      call->getCallingConv() != CallingConv::C || !allocationFunctionOf(*call))
    return false;
  unsigned sizeIndex = find(call->args(), report.getArgOperand(1)) - call->arg_begin();
  if (sizeIndex == call->arg_size())
    return false;
  Function *callee = call->getCalledFunction();
  Value *row = report.getArgOperand(2);
  std::string name = (row->getName() + "." + callee->getName() + "." + Twine(sizeIndex)).str();
  Function *thunk = callee->getParent()->getFunction(name);
  if (!thunk) {
    thunk = runtime.defineFunction(
        name, callee->getFunctionType(), [&](IRBuilderBase &body, Function &self) -> Value * {
          SmallVector<Value *> arguments(make_pointer_range(self.args()));
          Value *block = body.CreateCall(callee, arguments);
          runtime.callRuntime(body, AllocatedFunction, body.getVoidTy(),
                              {block, arguments[sizeIndex], row, handle});
          return block;
        });
    if (!callee->doesNotThrow())
      thunk->removeFnAttr(Attribute::NoUnwind);
    addTests(*thunk, TracingBody());
  }
  report.eraseFromParent();
  redirect(*call, thunk);
  return true;
}

void HeapCalls::addTests(Function &function, const TracingBody &tracing) {
  SmallVector<CallInst *> rareCalls; // testing one splits its block, so all are listed first
  for (CallBase *call : callsOf(function))
    if (isReport(*call) && !moveIntoThunk(*cast<CallInst>(call)) &&
        !tracing.blocks.contains(call->getParent()))
      rareCalls.push_back(cast<CallInst>(call));
  for (CallInst *call : rareCalls)
    callOnlyIfPointIsCovered(*call);
  for (CallBase *call : callsOf(function))
    if (auto known = allocationFunctionOf(*call);
        known && known->frees && call->getCallingConv() == CallingConv::C)
      redirect(*call, freeingThunk(*call->getCalledFunction()));
}

} // namespace cachefrag

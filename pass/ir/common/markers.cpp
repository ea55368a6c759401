#include "ir/common/markers.h"

#include "ir/common/llvm_versions.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/ModRef.h"

using namespace llvm;

namespace cachefrag {

constexpr StringLiteral CountName = "cachefrag.count";
constexpr StringLiteral ObjectName = "cachefrag.object";
constexpr StringLiteral AllocationName = "cachefrag.allocation";

static CallInst *callMarker(IRBuilderBase &builder, StringRef name, ArrayRef<Value *> arguments) {
  Module &module = *builder.GetInsertBlock()->getModule();
  Function *marker = module.getFunction(name);
  if (!marker) {
    SmallVector<Type *> types(map_range(arguments, [](Value *value) { return value->getType(); }));
    marker = Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                              GlobalValue::ExternalLinkage, name, module);
    marker->setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
    for (auto kind : {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoSync,
                      Attribute::NoFree, Attribute::NoCallback, Attribute::NoRecurse})
      marker->addFnAttr(kind);
    if (types.front()->isPointerTy()) {
      marker->addParamAttr(0, noCaptureAttribute(module.getContext()));
      marker->addParamAttr(0, Attribute::ReadNone);
    }
  }
  CallInst *call = builder.CreateCall(marker, arguments);
  call->addFnAttr(Attribute::NoMerge); // a merged call would take its index from a phi
  call->addFnAttr(Attribute::get(module.getContext(), "call-inline-cost", "0"));
  return call;
}

static bool calls(const Instruction &instruction, StringRef name) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledFunction() && call->getCalledFunction()->getName() == name;
}

static uint32_t constantArgument(const CallInst *call, unsigned index) {
  return cast<ConstantInt>(call->getArgOperand(index))->getZExtValue();
}

CountMarker CountMarker::create(IRBuilderBase &builder, uint32_t index, Value *amount) {
  return {callMarker(builder, CountName, {builder.getInt32(index), amount})};
}

std::optional<CountMarker> CountMarker::match(Instruction &instruction) {
  if (!calls(instruction, CountName))
    return std::nullopt;
  return CountMarker{cast<CallInst>(&instruction)};
}

uint32_t CountMarker::index() const { return constantArgument(call, 0); }

bool CountMarker::addsOne() const {
  const auto *constant = dyn_cast<ConstantInt>(amount());
  return constant && constant->isOne();
}

void ObjectMarker::create(IRBuilderBase &builder, Value *address, FieldTag tag) {
  callMarker(builder, ObjectName,
             {address, builder.getInt32(tag.structIndex), builder.getInt32(tag.offsetBytes)});
}

std::optional<ObjectMarker> ObjectMarker::match(Instruction &instruction) {
  if (!calls(instruction, ObjectName))
    return std::nullopt;
  return ObjectMarker{cast<CallInst>(&instruction)};
}

FieldTag ObjectMarker::tag() const {
  return {constantArgument(call, 1), constantArgument(call, 2), 0, false};
}

void AllocationMarker::create(IRBuilderBase &builder, Value *address, Value *sizeBytes,
                              uint32_t site) {
  callMarker(builder, AllocationName, {address, sizeBytes, builder.getInt32(site)});
}

std::optional<AllocationMarker> AllocationMarker::match(Instruction &instruction) {
  if (!calls(instruction, AllocationName))
    return std::nullopt;
  return AllocationMarker{cast<CallInst>(&instruction)};
}

uint32_t AllocationMarker::site() const { return constantArgument(call, 2); }

bool isMarker(const Instruction &instruction) {
  return calls(instruction, CountName) || calls(instruction, ObjectName) ||
         calls(instruction, AllocationName);
}

std::pair<Value *, int64_t> splitAddress(Value *address, const DataLayout &layout) {
  APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
  Value *root = address->stripAndAccumulateConstantOffsets(layout, offset, true);
  if (root->getType() != address->getType())
    return {address, 0};
  return {root, offset.getSExtValue()};
}

void eraseMarkerDeclarations(Module &module) {
  for (StringRef name : {CountName, ObjectName, AllocationName})
    if (Function *marker = module.getFunction(name))
      marker->eraseFromParent();
}

} // namespace cachefrag

#include "ir/intake/unannotated_uses.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cachefrag {
namespace {

// More than the arithmetic of any size takes. It bounds the time in generated code.
constexpr int MostStepsToCopy = 32;

// The structs that one call of memcpy or its like reads and writes.
struct CopiedStructs {
  uint32_t source = CF_NONE, target = CF_NONE;
};

GetElementPtrInst *objectAfter(Instruction *mark, uint64_t sizeBytes) {
  Instruction *next = mark->getNextNode();
  while (isa<AssumeInst>(next))
    next = next->getNextNode();
  auto *element = dyn_cast<GetElementPtrInst>(next);
  bool isObject = element && element->getNumIndices() == 1 && element->hasAllZeroIndices() &&
                  element->getSourceElementType()->isStructTy() &&
                  mark->getModule()->getDataLayout().getTypeAllocSize(
                      element->getSourceElementType()) == sizeBytes;
  return isObject ? element : nullptr;
}

// The call whose size holds the mark.
MemIntrinsic *copyAfter(Instruction *mark) {
  Instruction *next = mark->getNextNode();
  for (int step = 0; next && step < MostStepsToCopy; step++, next = next->getNextNode())
    if (isa<MemIntrinsic>(next) || (next->mayWriteToMemory() && !isa<IntrinsicInst>(next)))
      break;
  auto *call = dyn_cast_or_null<MemIntrinsic>(next);
  auto isEarlier = [&](const Value *pointer) {
    const auto *definition = dyn_cast<Instruction>(pointer);
    return !definition || definition->getParent() != mark->getParent() ||
           definition->comesBefore(mark);
  };
  const auto *copy = dyn_cast_or_null<MemTransferInst>(call);
  return call && isEarlier(call->getRawDest()) && (!copy || isEarlier(copy->getRawSource()))
             ? call
             : nullptr;
}

void markObject(Value *address, uint32_t structIndex, Instruction *before,
                const FieldTagger &tagger) {
  if (structIndex != CF_NONE && tagger.needsName(address)) {
    IRBuilder<> builder(before);
    ObjectMarker::create(builder, address, {structIndex, 0, 0, false});
  }
}

// In C++ only the source of a copy has a mark.
void markObjectAndItsCopies(GetElementPtrInst &object, uint32_t structIndex,
                            const FieldTagger &tagger) {
  for (User *user : object.users())
    if (auto *copy = dyn_cast<MemTransferInst>(user); copy && copy->getRawDest() != &object)
      markObject(copy->getRawDest(), structIndex, copy, tagger);
  markObject(&object, structIndex, object.getNextNode(), tagger);
}

// A copy of constant size may become loads and stores, which only a marker outlasts.
void nameCopied(MemIntrinsic &call, CopiedStructs structs, FieldTagger &tagger) {
  auto *copy = dyn_cast<MemTransferInst>(&call);
  if (isa<Constant>(call.getLength())) {
    markObject(call.getRawDest(), structs.target, &call, tagger);
    if (copy)
      markObject(copy->getRawSource(), structs.source, &call, tagger);
  }
  if (structs.target != CF_NONE && (!copy || structs.source == structs.target))
    tagger.tag(call, {structs.target, 0, 0, false});
}

// That is a bit-field or a reference. An annotation would stand between the object and the access.
void tagUnannotatedField(GetElementPtrInst &object, uint32_t structIndex, FieldTagger &tagger) {
  const Instruction *next = object.getNextNode();
  while (isa<GetElementPtrInst>(next))
    next = next->getNextNode();
  if (annotationText(*next, Intrinsic::ptr_annotation).empty() && tagger.needsName(&object))
    tagger.tagUsers(&object, {structIndex, 0, 0, false});
}

} // namespace

void nameUnannotatedUses(ArrayRef<Mark> marks, const Session &session, FieldTagger &tagger) {
  const UnitTables &source = session.frontend;
  MapVector<MemIntrinsic *, CopiedStructs> copies;
  for (auto [mark, run] : marks) {
    if (run >= source.runs.size() || source.runs[run].use_count == 0)
      continue;
    const cf_abi_use &use = source.uses[source.runs[run].first_use];
    const cf_abi_struct &record = source.structs[use.struct_index];
    if (record.flags & CF_STRUCT_SYSTEM)
      continue;
    GetElementPtrInst *object = objectAfter(mark, record.size_bytes);
    if (use.field != CF_NONE) {
      if (object)
        tagUnannotatedField(*object, use.struct_index, tagger);
    } else if (object) {
      markObjectAndItsCopies(*object, use.struct_index, tagger);
    } else if (MemIntrinsic *call = source.runs[run].use_count == 1 ? copyAfter(mark) : nullptr) {
      (use.kind == CF_USE_LOAD ? copies[call].source : copies[call].target) = use.struct_index;
    }
  }
  for (auto [call, structs] : copies)
    nameCopied(*call, structs, tagger);
}

std::optional<FieldTag> elementsOf(const MemIntrinsic &call, const Session &session) {
  // A load's or a store's tag has a size, and may have come here from a loop.
  auto entry = session.tags.find(call.getMetadata(LLVMContext::MD_tbaa));
  if (entry == session.tags.end() || entry->second.sizeBytes != 0)
    return std::nullopt;
  // Optimisation cuts off the start that is overwritten later.
  const auto *length = dyn_cast<ConstantInt>(call.getLength());
  uint64_t elementBytes = session.frontend.structs[entry->second.structIndex].size_bytes;
  if (!elementBytes || (length && length->getLimitedValue() % elementBytes != 0))
    return std::nullopt;
  return entry->second;
}

} // namespace cachefrag

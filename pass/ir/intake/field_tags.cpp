#include "ir/intake/field_tags.h"

#include "handoff.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cachefrag {

// Smaller locals stay in the cache, if they are in memory at all.
constexpr uint64_t SmallestMarkedLocalBytes = 512;

StringRef annotationText(const Instruction &instruction, Intrinsic::ID intrinsic) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  StringRef text;
  if (call && call->getIntrinsicID() == intrinsic)
    getConstantStringInfo(call->getArgOperand(1), text);
  return text;
}

std::optional<Access> accessOf(Instruction &instruction) {
  auto make = [&](Value *address, Type *type, cf_site_kind kind) -> std::optional<Access> {
    TypeSize size = instruction.getModule()->getDataLayout().getTypeStoreSize(type);
    if (size.isScalable() || size.isZero() || address->getType()->getPointerAddressSpace() != 0)
      return std::nullopt;
    return Access{address, uint32_t(size.getFixedValue()), kind};
  };
  if (auto *load = dyn_cast<LoadInst>(&instruction))
    return make(load->getPointerOperand(), load->getType(), CF_SITE_LOAD);
  if (auto *store = dyn_cast<StoreInst>(&instruction))
    return make(store->getPointerOperand(), store->getValueOperand()->getType(), CF_SITE_STORE);
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return make(update->getPointerOperand(), update->getType(), CF_SITE_UPDATE);
  if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return make(exchange->getPointerOperand(), exchange->getNewValOperand()->getType(),
                CF_SITE_UPDATE);
  return std::nullopt;
}

static std::optional<FieldTag> annotatedField(const Instruction &instruction) {
  StringRef text = annotationText(instruction, Intrinsic::ptr_annotation);
  if (!text.consume_front(handoff::FieldAnnotation))
    return std::nullopt;
  auto [index, offset] = text.split(' ');
  FieldTag tag{};
  if (index.getAsInteger(10, tag.structIndex) || offset.getAsInteger(10, tag.offsetBytes))
    tag.structIndex = CF_NONE; // past 4 GiB into its struct
  return tag;
}

static bool isSmallLocal(const Value *address, const DataLayout &layout) {
  const auto *local = dyn_cast<AllocaInst>(getUnderlyingObject(address));
  std::optional<TypeSize> size = local ? local->getAllocationSize(layout) : std::nullopt;
  return size && size->getKnownMinValue() < SmallestMarkedLocalBytes;
}

// Restores the constants that annotations broke up: an "i" operand of inline assembly needs one.
static void foldConstantAddresses(Function &function, const DataLayout &layout) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (isa<GetElementPtrInst, CastInst>(instruction))
      if (Constant *folded = ConstantFoldInstruction(&instruction, layout)) {
        instruction.replaceAllUsesWith(folded);
        instruction.eraseFromParent();
      }
}

FieldTagger::FieldTagger(const Module &module, Session &session)
    : layout(module.getDataLayout()), session(session) {}

void FieldTagger::tag(Instruction &access, FieldTag tag) {
  MDNode *original = access.getMetadata(LLVMContext::MD_tbaa);
  MDNode *&node = nodes[{original, tag.structIndex, tag.offsetBytes, tag.sizeBytes}];
  if (!node) {
    LLVMContext &context = access.getContext();
    tag.isAmbiguous = original && original->getOperand(0) == original->getOperand(1);
    if (!original) {
      // A type under a root of its own may alias anything, and no merge keeps it.
      MDBuilder builder(context);
      MDNode *type =
          builder.createTBAAScalarTypeNode("cachefrag", builder.createAnonymousTBAARoot());
      original = builder.createTBAAStructTagNode(type, type, 0);
    }
    node = MDNode::getDistinct(context, SmallVector<Metadata *, 4>(original->operands()));
    session.tags[node] = tag;
  }
  access.setMetadata(LLVMContext::MD_tbaa, node);
}

// Returns whether every use of the address ends in a tagged access.
bool FieldTagger::tagUsers(Value *address, FieldTag tag) {
  bool isComplete = true;
  for (User *user : address->users()) {
    auto &instruction = cast<Instruction>(*user);
    auto *element = dyn_cast<GetElementPtrInst>(user);
    APInt step(layout.getIndexTypeSizeInBits(address->getType()), 0);
    if (auto access = accessOf(instruction); access && access->address == address) {
      tag.sizeBytes = access->sizeBytes;
      this->tag(instruction, tag);
    } else if (element && element->accumulateConstantOffset(layout, step) &&
               isUInt<32>(step.getSExtValue() + tag.offsetBytes)) {
      FieldTag further = tag;
      further.offsetBytes += step.getSExtValue();
      isComplete &= tagUsers(element, further);
    } else if (annotatedField(instruction)) {
      // In `a->b.c` the access belongs to the outermost object.
      coveredAnnotations.insert(user);
      isComplete &= tagUsers(user, tag);
    } else {
      isComplete = false;
    }
  }
  return isComplete;
}

// The layouts of unions and of system structs are not ours to advise on.
bool FieldTagger::isUserStruct(FieldTag tag) const {
  const cf_abi_struct &record = session.frontend.structs[tag.structIndex];
  return !(record.flags & (CF_STRUCT_SYSTEM | CF_STRUCT_UNION));
}

void FieldTagger::consumeAnnotations(Function &function) {
  bool isIgnored = function.hasFnAttribute(IgnoredAttribute);
  SmallVector<std::pair<Instruction *, FieldTag>> annotations;
  for (Instruction &instruction : instructions(function))
    if (std::optional<FieldTag> field = annotatedField(instruction))
      annotations.emplace_back(&instruction, *field);

  coveredAnnotations.clear();
  for (auto [annotation, field] : annotations)
    if (!isIgnored && field.structIndex != CF_NONE && !coveredAnnotations.contains(annotation) &&
        !tagUsers(annotation, field) && isUserStruct(field) &&
        annotation->getType()->getPointerAddressSpace() == 0) {
      IRBuilder<> builder(annotation);
      ObjectMarker::create(builder, annotation->getOperand(0), field);
    }

  for (Instruction *annotation : make_first_range(annotations)) {
    annotation->replaceAllUsesWith(annotation->getOperand(0));
    annotation->eraseFromParent();
  }
  if (!annotations.empty())
    foldConstantAddresses(function, layout);
  dropMarkersOnLocals(function);
}

bool FieldTagger::tagAccessesBeside(ObjectMarker marker) {
  FieldTag object = marker.tag();
  auto [root, markerOffset] = splitAddress(marker.address(), layout);
  uint64_t sizeBytes = session.frontend.structs[object.structIndex].size_bytes;
  bool isFound = false;
  for (Instruction &instruction : *marker.call->getParent()) {
    std::optional<Access> access = accessOf(instruction);
    if (!access)
      continue;
    auto [accessRoot, accessOffset] = splitAddress(access->address, layout);
    uint64_t offset = accessOffset - markerOffset + object.offsetBytes;
    if (accessRoot != root || offset >= sizeBytes || !isUInt<32>(offset))
      continue;
    isFound = true;
    std::optional<FieldTag> old = trustedTag(instruction, session);
    if (!old || !isUserStruct(*old) ||
        session.frontend.structs[old->structIndex].size_bytes < sizeBytes)
      tag(instruction, {object.structIndex, uint32_t(offset), access->sizeBytes, false});
  }
  return isFound;
}

std::optional<FieldTag> trustedTag(Instruction &access, const Session &session) {
  auto entry = session.tags.find(access.getMetadata(LLVMContext::MD_tbaa));
  std::optional<Access> current = accessOf(access);
  if (entry == session.tags.end() || !current || current->sizeBytes != entry->second.sizeBytes)
    return std::nullopt;
  if (entry->second.isAmbiguous && isa<PHINode, SelectInst>(current->address))
    return std::nullopt;
  return entry->second;
}

bool dropMarkersOnLocals(Function &function) {
  bool isChanged = false;
  for (ObjectMarker marker : markersOf<ObjectMarker>(function))
    if (isSmallLocal(marker.address(), function.getParent()->getDataLayout())) {
      marker.call->eraseFromParent();
      isChanged = true;
    }
  return isChanged;
}

} // namespace cachefrag

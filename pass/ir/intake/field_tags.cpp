#include "ir/intake/field_tags.h"

#include "handoff.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

#include <climits>

using namespace llvm;

namespace cachefrag {

// Smaller locals stay in the cache, if they are in memory at all.
constexpr uint64_t SmallestMarkedLocalBytes = 512;

constexpr StringLiteral InnerObjectKind = "cachefrag.inner";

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

bool isSmallLocal(const Value *address, const DataLayout &layout) {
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

bool FieldTagger::isUnionMember(FieldTag field) const {
  const cf_abi_struct &record = session.frontend.structs[field.structIndex];
  auto holdsField = [&](const cf_abi_member &member) {
    return (member.flags & CF_MEMBER_UNION) &&
           uint64_t(field.offsetBytes) * CHAR_BIT - member.offset_bits < member.size_bits;
  };
  return (record.flags & CF_STRUCT_UNION) ||
         any_of(ArrayRef(session.frontend.members).slice(record.first_member, record.member_count),
                holdsField);
}

// The annotated field from whose address this one is a constant number of bytes away.
std::optional<FieldTagger::Annotation> FieldTagger::fieldAround(Value *address) const {
  auto *root = dyn_cast<Instruction>(splitAddress(address, layout).first);
  std::optional<FieldTag> field = root ? annotatedField(*root) : std::nullopt;
  if (!field || field->structIndex == CF_NONE)
    return std::nullopt;
  return Annotation(root, *field);
}

bool FieldTagger::needsName(Value *address) const {
  std::optional<Annotation> holder = fieldAround(address);
  return address->getType()->getPointerAddressSpace() == 0 && !isSmallLocal(address, layout) &&
         !(holder && isUserStruct(holder->second));
}

static void markObjectOf(Instruction *annotation, FieldTag field) {
  if (annotation->getType()->getPointerAddressSpace() == 0) {
    IRBuilder<> builder(annotation);
    ObjectMarker::create(builder, annotation->getOperand(0), field);
  }
}

// The tag of `a->u.b.c` names `*a`, and no offset tells which alternative of the union `u` is in
// use. So `b`, the first struct within a union, gets a marker.
void FieldTagger::markAlternatives(ArrayRef<Annotation> annotations) const {
  DenseSet<const Instruction *> withinAlternative;
  for (auto [annotation, field] : annotations) {
    std::optional<Annotation> holder = fieldAround(annotation->getOperand(0));
    if (!holder || field.structIndex == CF_NONE)
      continue;
    if (withinAlternative.contains(holder->first)) {
      withinAlternative.insert(annotation);
    } else if (isUserStruct(field) && isUnionMember(holder->second)) {
      withinAlternative.insert(annotation);
      markObjectOf(annotation, field);
    }
  }
}

void FieldTagger::consumeAnnotations(Function &function) {
  bool isIgnored = function.hasFnAttribute(IgnoredAttribute);
  SmallVector<Annotation> annotations;
  for (Instruction &instruction : instructions(function))
    if (std::optional<FieldTag> field = annotatedField(instruction))
      annotations.emplace_back(&instruction, *field);

  coveredAnnotations.clear();
  for (auto [annotation, field] : annotations)
    if (!isIgnored && field.structIndex != CF_NONE && !coveredAnnotations.contains(annotation) &&
        !tagUsers(annotation, field) && isUserStruct(field))
      markObjectOf(annotation, field);
  if (!isIgnored)
    markAlternatives(annotations);

  for (Instruction *annotation : make_first_range(annotations)) {
    annotation->replaceAllUsesWith(annotation->getOperand(0));
    annotation->eraseFromParent();
  }
  if (!annotations.empty())
    foldConstantAddresses(function, layout);
  dropMarkersOnLocals(function);
}

static void setInnerObject(Instruction &access, uint32_t structIndex, uint32_t offsetBytes) {
  IRBuilder<> builder(&access);
  access.setMetadata(
      InnerObjectKind,
      MDNode::get(access.getContext(), {ConstantAsMetadata::get(builder.getInt32(structIndex)),
                                        ConstantAsMetadata::get(builder.getInt32(offsetBytes))}));
}

std::optional<FieldTag> innerObject(const Instruction &access) {
  const MDNode *node = access.getMetadata(InnerObjectKind);
  if (!node)
    return std::nullopt;
  auto number = [&](unsigned index) {
    return uint32_t(mdconst::extract<ConstantInt>(node->getOperand(index))->getZExtValue());
  };
  return FieldTag{number(0), number(1), 0, false};
}

bool FieldTagger::tagAccessesBeside(ObjectMarker marker) {
  FieldTag object = marker.tag();
  auto [root, markerOffset] = splitAddress(marker.address(), layout);
  uint64_t sizeBytes = session.frontend.structs[object.structIndex].size_bytes;
  bool isFound = false;
  bool isNamed = false;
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
    const cf_abi_struct *holder = old ? &session.frontend.structs[old->structIndex] : nullptr;
    if (!holder || (holder->flags & CF_STRUCT_SYSTEM) || holder->size_bytes < sizeBytes)
      tag(instruction, {object.structIndex, uint32_t(offset), access->sizeBytes, false});
    else if (!isNamed && old->structIndex != object.structIndex)
      setInnerObject(instruction, object.structIndex, uint32_t(offset));
    isNamed = true;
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

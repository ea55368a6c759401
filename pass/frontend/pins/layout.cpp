#include "frontend/pins/layout.h"

#include "records/clang_versions.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cachefrag::old_pins {
namespace {

// An array of structs is spelled out only this far. The rest stands as one opaque leaf.
constexpr size_t MaxArrayLeaves = 256;

Leaf::Kind scalarKind(QualType type) {
  if (type->hasPointerRepresentation() || type->isMemberPointerType())
    return Leaf::Pointer;
  return type->isFloatingType() ? Leaf::Floating : Leaf::Integer;
}

QualType withoutAtomic(QualType type) {
  const auto *atomic = type->getAs<AtomicType>();
  return atomic ? atomic->getValueType() : type;
}

} // namespace

const RecordDecl *definitionOf(QualType type) {
  const RecordDecl *record = type.isNull() ? nullptr : withoutAtomic(type)->getAsRecordDecl();
  record = record ? record->getDefinition() : nullptr;
  bool hasLayout = record && record->isCompleteDefinition() && !record->isInvalidDecl() &&
                   !record->isDependentType();
  return hasLayout ? record : nullptr;
}

QualType typeOf(const RecordDecl *record) {
  return record->getASTContext().getTypeDeclType(static_cast<const TypeDecl *>(record));
}

bool isByte(QualType type) { return type->isCharType() || type->isStdByteType(); }

std::optional<int64_t> constantValue(const ASTContext &context, const Expr *expression) {
  Expr::EvalResult result;
  if (!expression || expression->isValueDependent() ||
      !expression->getType()->isIntegralOrEnumerationType() ||
      !expression->EvaluateAsInt(result, context))
    return std::nullopt;
  return result.Val.getInt().extOrTrunc(64).getSExtValue();
}

std::string nameOf(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record)
    return type.getUnqualifiedType().getAsString();
  if (const TypedefNameDecl *alias = record->getTypedefNameForAnonDecl())
    return alias->getNameAsString();
  if (!record->getIdentifier())
    return ("an unnamed " + record->getKindName()).str();
  return (record->getKindName() + " " + record->getName()).str();
}

StringRef identifierOf(const NamedDecl *declaration) {
  return declaration && declaration->getIdentifier() ? declaration->getName() : StringRef();
}

bool hasWord(StringRef name, ArrayRef<StringRef> words) {
  while (!(name = name.drop_until(llvm::isAlpha)).empty()) {
    size_t length = 1;
    while (length < name.size() && llvm::isAlpha(name[length]) &&
           !(name[length] <= 'Z' && name[length - 1] >= 'a'))
      length++;
    if (llvm::is_contained(words, name.take_front(length).lower()))
      return true;
    name = name.drop_front(length);
  }
  return false;
}

bool hasFragment(StringRef name, ArrayRef<StringRef> fragments) {
  return llvm::any_of(fragments, [&](StringRef part) { return name.contains_insensitive(part); });
}

uint64_t Layouts::sizeBits(QualType type) const {
  if (type->isReferenceType())
    return context.getTypeSize(context.VoidPtrTy);
  if (type->isIncompleteType() || type->isDependentType() || type->isFunctionType() ||
      type->isPlaceholderType() || type->isUndeducedType() || !type->isConstantSizeType())
    return 0;
  return context.getTypeSize(type);
}

uint64_t Layouts::offsetBits(const FieldDecl *field) const {
  uint64_t offset = context.getFieldOffset(field);
  const RecordDecl *parent = field->getParent();
  const auto *outer = dyn_cast<RecordDecl>(parent->getParent());
  if (parent->isAnonymousStructOrUnion() && outer)
    for (const FieldDecl *holder : outer->fields())
      if (definitionOf(holder->getType()) == parent)
        return offset + offsetBits(holder);
  return offset;
}

const RecordDecl *Layouts::elementRecord(QualType type) const {
  return definitionOf(context.getBaseElementType(type));
}

bool Layouts::isInSystemHeader(const Decl *declaration) const {
  const SourceManager &sources = context.getSourceManager();
  SourceLocation location = declaration->getLocation();
  return location.isInvalid() || sources.isInSystemHeader(sources.getExpansionLoc(location));
}

const std::vector<Part> &Layouts::parts(const RecordDecl *record) {
  auto [entry, isNew] = knownParts.try_emplace(record);
  std::vector<Part> &result = entry->second;
  if (!isNew)
    return result;
  const ASTRecordLayout &layout = context.getASTRecordLayout(record);
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
    for (const CXXBaseSpecifier &specifier : derived->bases())
      if (const auto *base = specifier.getType()->getAsCXXRecordDecl();
          !specifier.isVirtual() && !base->isEmpty())
        result.push_back({nullptr, specifier.getType(),
                          static_cast<uint64_t>(context.toBits(layout.getBaseClassOffset(base))),
                          static_cast<uint64_t>(context.toBits(
                              context.getASTRecordLayout(base).getNonVirtualSize()))});
  for (const FieldDecl *field : record->fields())
    result.push_back({field, field->getType(), layout.getFieldOffset(field->getFieldIndex()),
                      field->isBitField() ? bitWidth(field) : sizeBits(field->getType())});
  return result;
}

const std::vector<Leaf> &Layouts::leaves(QualType type) {
  auto [entry, isNew] = knownLeaves.try_emplace(type.getCanonicalType().getTypePtr());
  if (isNew)
    entry->second = findLeaves(withoutAtomic(type));
  return entry->second;
}

std::vector<Leaf> Layouts::findLeaves(QualType type) {
  std::vector<Leaf> result;
  auto append = [&](QualType inner, uint64_t offset, const FieldDecl *field) {
    for (Leaf leaf : leaves(inner)) {
      leaf.offsetBits += offset;
      leaf.field = leaf.field ? leaf.field : field;
      result.push_back(leaf);
    }
  };
  QualType element = context.getBaseElementType(type);
  uint64_t elementBits = sizeBits(element);
  if (elementBits == 0)
    return result;
  uint64_t count = sizeBits(type) / elementBits;
  const RecordDecl *record = definitionOf(element);
  if (!record)
    return {{nullptr, scalarKind(withoutAtomic(element)), 0, elementBits, count}};
  if (record->isUnion())
    return {{nullptr, Leaf::Union, 0, elementBits, count}};
  if (type->isArrayType()) {
    uint64_t index = 0;
    for (; index < std::min<uint64_t>(count, MaxArrayLeaves) && result.size() < MaxArrayLeaves;
         index++)
      append(element, index * elementBits, nullptr);
    if (index < count)
      result.push_back({nullptr, Leaf::Union, index * elementBits, elementBits, count - index});
    return result;
  }
  for (const Part &part : parts(record))
    if (!part.field || !part.field->isBitField())
      append(part.type, part.offsetBits, part.field);
    else if (part.field->getIdentifier())
      result.push_back({part.field, Leaf::Integer, part.offsetBits, part.sizeBits, 1});
  return result;
}

bool Layouts::holdsPointers(QualType type) {
  const RecordDecl *record = elementRecord(type);
  if (!record)
    return scalarKind(withoutAtomic(context.getBaseElementType(type))) == Leaf::Pointer;
  if (auto known = knownPointerHolders.find(record); known != knownPointerHolders.end())
    return known->second;
  const auto *cxxRecord = dyn_cast<CXXRecordDecl>(record);
  bool holds =
      (cxxRecord && cxxRecord->isDynamicClass()) ||
      llvm::any_of(parts(record), [&](const Part &part) { return holdsPointers(part.type); });
  return knownPointerHolders[record] = holds;
}

bool Layouts::embedsAt(QualType outer, uint64_t offsetBits, const RecordDecl *inner) {
  const RecordDecl *record = elementRecord(outer);
  uint64_t recordBits = record ? sizeBits(typeOf(record)) : 0;
  if (recordBits == 0)
    return false;
  if (outer->isArrayType())
    offsetBits %= recordBits;
  if (record == inner)
    return offsetBits == 0;
  return llvm::any_of(parts(record), [&](const Part &part) {
    return part.offsetBits <= offsetBits && offsetBits < part.endBits() &&
           embedsAt(part.type, offsetBits - part.offsetBits, inner);
  });
}

} // namespace cachefrag::old_pins

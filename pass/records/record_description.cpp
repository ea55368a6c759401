#include "records/record_description.h"

#include "support/numbers.h"

#include "records/clang_versions.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cachefrag {
namespace {

constexpr uint64_t BitsPerByte = 8;

PrintingPolicy namingPolicy(const ASTContext &context) {
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.AnonymousTagLocations = false; // an id holds no path
  policy.SuppressUnwrittenScope = true;
  return policy;
}

// The variable or field whose declaration defines an unnamed struct.
const DeclaratorDecl *firstDeclarator(const RecordDecl *record) {
  for (const Decl *next = record->getNextDeclInContext(); next; next = next->getNextDeclInContext())
    if (const auto *declarator = dyn_cast<DeclaratorDecl>(next)) {
      const Type *type = declarator->getType().getTypePtr();
      while (type != type->getPointeeOrArrayElementType())
        type = type->getPointeeOrArrayElementType();
      return type->getAsRecordDecl() == record ? declarator : nullptr;
    }
  return nullptr;
}

std::string recordName(const RecordDecl *record) {
  const ASTContext &context = record->getASTContext();
  const NamedDecl *named = record;
  if (!record->getIdentifier())
    named = record->getTypedefNameForAnonDecl();
  if (named) {
    std::string name;
    llvm::raw_string_ostream stream(name);
    // A header shared by C and C++ must give one name, so only C++ scopes qualify it.
    named->getNameForDiagnostic(stream, namingPolicy(context), context.getLangOpts().CPlusPlus);
    return name;
  }
  const DeclaratorDecl *declarator = firstDeclarator(record);
  if (const auto *field = dyn_cast_or_null<FieldDecl>(declarator))
    return recordName(owningRecord(field)) + "::" + field->getNameAsString();
  return declarator ? "typeof(" + declarator->getNameAsString() + ")" : "(unnamed)";
}

class Describer {
public:
  explicit Describer(const RecordDecl *record)
      : record(record), context(record->getASTContext()),
        layout(context.getASTRecordLayout(record)) {}

  RecordDescription describe() {
    result.name = recordName(record);
    result.sizeBytes = layout.getSize().getQuantity();
    result.alignBytes = layout.getAlignment().getQuantity();
    result.flags = recordFlags();
    if (const auto *cxxRecord = dyn_cast<CXXRecordDecl>(record))
      addBases(cxxRecord);
    for (const FieldDecl *field : record->fields())
      addMember(field);
    result.id = computeId();
    return std::move(result);
  }

  // Costs a pass over every embedded struct, so the id, which leaves them out, does not need it.
  static void addTypeIds(RecordDescription &description, const RecordDecl *record) {
    const ASTContext &context = record->getASTContext();
    for (MemberDescription &member : description.members) {
      const RecordDecl *type = member.base;
      if (member.declaration)
        type = context.getBaseElementType(member.declaration->getType())->getAsRecordDecl();
      if (type && isDescribable(type->getDefinition()))
        member.layout.type_id = Describer(type->getDefinition()).describe().id;
    }
  }

private:
  static constexpr const char *VtablePointerName = "(vtable pointer)";

  // The direct bases that take room at a fixed offset, in the order of their offsets.
  static std::vector<const CXXRecordDecl *> layoutBases(const RecordDecl *record) {
    std::vector<const CXXRecordDecl *> bases;
    if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
      for (const CXXBaseSpecifier &specifier : derived->bases())
        if (const auto *base = specifier.getType()->getAsCXXRecordDecl();
            !specifier.isVirtual() && !base->isEmpty())
          bases.push_back(base);
    const ASTRecordLayout &layout = record->getASTContext().getASTRecordLayout(record);
    llvm::sort(bases, [&](const auto *left, const auto *right) {
      return layout.getBaseClassOffset(left) < layout.getBaseClassOffset(right);
    });
    return bases;
  }

  uint32_t recordFlags() const {
    uint32_t flags = 0;
    if (record->isUnion())
      flags |= CF_STRUCT_UNION;
    if (record->isClass())
      flags |= CF_STRUCT_CLASS;
    if (context.getSourceManager().isInSystemHeader(record->getLocation()))
      flags |= CF_STRUCT_SYSTEM;
    if (const auto *cxxRecord = dyn_cast<CXXRecordDecl>(record))
      flags |= CF_STRUCT_CXX | (cxxRecord->getNumVBases() ? CF_STRUCT_IRREGULAR : 0);
    if (record->isMsStruct(context))
      flags |= CF_STRUCT_IRREGULAR;
    return flags;
  }

  void addFixedMember(std::string name, CharUnits offset, CharUnits size, CharUnits align) {
    cf_abi_member member{};
    member.offset_bits = context.toBits(offset);
    member.size_bits = context.toBits(size);
    member.align_bytes = std::min<uint64_t>(align.getQuantity(), result.alignBytes);
    member.flags = CF_MEMBER_BASE;
    result.members.push_back({nullptr, std::move(name), member});
  }

  void addBases(const CXXRecordDecl *derived) {
    if (layout.hasOwnVFPtr() || (derived->isDynamicClass() && !layout.getPrimaryBase()))
      addFixedMember(VtablePointerName, CharUnits::Zero(),
                     context.getTypeSizeInChars(context.VoidPtrTy),
                     context.getTypeAlignInChars(context.VoidPtrTy));
    for (const CXXRecordDecl *base : layoutBases(derived)) {
      const ASTRecordLayout &baseLayout = context.getASTRecordLayout(base);
      addFixedMember(recordName(base), layout.getBaseClassOffset(base),
                     baseLayout.getNonVirtualSize(), baseLayout.getNonVirtualAlignment());
      result.members.back().base = base;
    }
  }

  uint64_t sizeBits(const FieldDecl *field) const {
    if (field->isBitField())
      return bitWidth(field);
    if (field->isZeroSize(context) || field->getType()->isIncompleteArrayType())
      return 0;
    return context.getTypeSize(storedType(field));
  }

  QualType storedType(const FieldDecl *field) const {
    return field->getType()->isReferenceType() ? context.VoidPtrTy : field->getType();
  }

  bool isPacked(const FieldDecl *field) const {
    return field->hasAttr<PackedAttr>() || record->hasAttr<PackedAttr>();
  }

  // The limit that #pragma pack or -fpack-struct sets, or 0.
  uint64_t packLimitBytes() const {
    if (const auto *pack = record->getAttr<MaxFieldAlignmentAttr>())
      return pack->getAlignment() / BitsPerByte;
    return context.getLangOpts().PackStruct;
  }

  uint32_t alignBytes(const FieldDecl *field) const {
    uint64_t align = context.getTypeAlignInChars(storedType(field)).getQuantity();
    if (field->isBitField() && bitWidth(field) == 0)
      return align; // packing leaves these alone
    if (isPacked(field))
      align = 1;
    align = std::max<uint64_t>(align, field->getMaxAlignment() / BitsPerByte);
    return packLimitBytes() ? std::min(align, packLimitBytes()) : align;
  }

  // Whether its place follows from more than its size and alignment.
  bool isIrregular(const FieldDecl *field) const {
    if (field->isBitField())
      return field->getMaxAlignment() || bitWidth(field) > context.getTypeSize(field->getType());
    const auto *type = field->getType()->getAsCXXRecordDecl();
    if (!type || !field->hasAttr<NoUniqueAddressAttr>())
      return false;
    const ASTRecordLayout &typeLayout = context.getASTRecordLayout(type);
    return type->isEmpty() ? layout.getFieldOffset(field->getFieldIndex()) != 0
                           : typeLayout.getDataSize() != typeLayout.getSize();
  }

  // The C library declares jmp_buf and va_list so.
  bool isLibrarysArrayOfOne(const FieldDecl *field) const {
    const auto *alias = field->getType()->getAs<TypedefType>();
    const RecordDecl *element = context.getBaseElementType(field->getType())->getAsRecordDecl();
    return alias && element && field->getType()->isConstantArrayType() &&
           context.getSourceManager().isInSystemHeader(alias->getDecl()->getLocation());
  }

  uint32_t memberFlags(const FieldDecl *field) const {
    uint32_t flags = field->getMaxAlignment() ? CF_MEMBER_OVERALIGNED : 0;
    if (field->getAccess() == AS_protected)
      flags |= CF_MEMBER_PROTECTED;
    if (field->getAccess() == AS_private)
      flags |= CF_MEMBER_PRIVATE;
    if (field->isBitField()) {
      flags |= CF_MEMBER_BIT_FIELD | (field->getIdentifier() ? 0 : CF_MEMBER_UNNAMED);
      return flags | (isPacked(field) || packLimitBytes() ? CF_MEMBER_PACKED : 0);
    }
    if (field->isZeroSize(context))
      flags |= CF_MEMBER_EMPTY;
    if (field->isAnonymousStructOrUnion())
      flags |= CF_MEMBER_ANONYMOUS | (field->getType()->isUnionType() ? CF_MEMBER_UNION : 0);
    if (field->getType()->isArrayType()) {
      const auto *bounded = context.getAsConstantArrayType(field->getType());
      bool isLast = std::next(RecordDecl::field_iterator(DeclContext::decl_iterator(
                        const_cast<FieldDecl *>(field)))) == record->field_end();
      flags |= CF_MEMBER_ARRAY;
      if (isLast && (!bounded || bounded->getSize().ule(1)) && !isLibrarysArrayOfOne(field))
        flags |= CF_MEMBER_FLEXIBLE;
    }
    return flags;
  }

  void addMember(const FieldDecl *field) {
    cf_abi_member member{};
    member.offset_bits = layout.getFieldOffset(field->getFieldIndex());
    member.size_bits = sizeBits(field);
    member.align_bytes = alignBytes(field);
    member.flags = memberFlags(field);
    if (field->isBitField())
      member.unit_size_bytes = context.getTypeSizeInChars(field->getType()).getQuantity();
    if (isIrregular(field))
      result.flags |= CF_STRUCT_IRREGULAR;

    size_t firstField = result.fields.size();
    addFields(field, member.offset_bits, record->isUnion());
    std::string name;
    if (firstField < result.fields.size())
      name = result.fields[firstField].declaration->getNameAsString();
    result.members.push_back({field, std::move(name), member});
  }

  void addFields(const FieldDecl *field, uint64_t offsetBits, bool inUnion) {
    if (field->isAnonymousStructOrUnion()) {
      const RecordDecl *inner = field->getType()->getAsRecordDecl();
      if (inner->isUnion() && !inUnion)
        scoreGroup++;
      for (const FieldDecl *innerField : inner->fields())
        addFields(innerField, offsetBits + context.getFieldOffset(innerField),
                  inUnion || inner->isUnion());
      return;
    }
    if (!field->getIdentifier())
      return;
    cf_abi_field entry{};
    entry.offset_bits = offsetBits;
    entry.size_bytes = llvm::divideCeil(offsetBits % BitsPerByte + sizeBits(field), BitsPerByte);
    entry.bit_width = field->isBitField() ? bitWidth(field) : 0;
    entry.member = result.members.size();
    entry.score_group = inUnion ? scoreGroup : ++scoreGroup;
    entry.line = context.getSourceManager().getPresumedLineNumber(field->getLocation());
    result.fields.push_back({field, field->getType().getAsString(namingPolicy(context)), entry});
  }

  // Types are left out: C and C++ spell some differently.
  uint64_t computeId() const {
    std::string text;
    llvm::raw_string_ostream stream(text);
    stream << result.name << ' ' << result.sizeBytes << ' ' << result.alignBytes << ' '
           << record->isUnion();
    for (const MemberDescription &member : result.members)
      stream << ';' << member.name << ' ' << member.layout.offset_bits << ' '
             << member.layout.size_bits << ' ' << member.layout.align_bytes;
    for (const FieldDescription &field : result.fields)
      stream << ',' << field.declaration->getName() << ' ' << field.layout.offset_bits << ' '
             << field.layout.size_bytes;
    return cf_hash_bytes(text.data(), text.size());
  }

  const RecordDecl *record;
  const ASTContext &context;
  const ASTRecordLayout &layout;
  RecordDescription result;
  uint32_t scoreGroup = 0;
};

} // namespace

uint32_t RecordDescription::memberIndex(const FieldDecl *field) const {
  for (size_t index = 0; index < members.size(); index++)
    if (members[index].declaration == field)
      return index;
  for (const FieldDescription &candidate : fields)
    if (candidate.declaration == field)
      return candidate.layout.member;
  return CF_NONE;
}

bool isDescribable(const RecordDecl *record) {
  return record && record->isCompleteDefinition() && !record->isInvalidDecl() &&
         !record->isDependentType() && !record->isLambda() && !record->isImplicit() &&
         !record->isAnonymousStructOrUnion();
}

const RecordDecl *owningRecord(const FieldDecl *field) {
  const RecordDecl *record = field->getParent();
  while (record->isAnonymousStructOrUnion() && isa<RecordDecl>(record->getParent()))
    record = cast<RecordDecl>(record->getParent());
  return record;
}

RecordDescription describeRecord(const RecordDecl *record) {
  RecordDescription description = Describer(record).describe();
  Describer::addTypeIds(description, record);
  return description;
}

bool hasAnnotation(const Decl *declaration, llvm::StringRef annotation) {
  return llvm::any_of(declaration->specific_attrs<AnnotateAttr>(), [&](const AnnotateAttr *attr) {
    return attr->getAnnotation() == annotation;
  });
}

uint64_t hashSource(llvm::StringRef content) {
  return cf_hash_bytes(content.data(), content.size());
}

} // namespace cachefrag

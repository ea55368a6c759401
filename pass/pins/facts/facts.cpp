#include "pins/facts/facts.h"

#include "records/clang_versions.h"
#include "support/numbers.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// Eight bytes in a row, and still no two names of a program are likely to share one.
constexpr uint64_t KeyMask = (uint64_t(1) << 56) - 1;

void appendRow(std::string &out, unsigned kind, ArrayRef<uint64_t> operands) {
  while (!operands.empty() && operands.back() == 0)
    operands = operands.drop_back();
  llvm::raw_string_ostream stream(out);
  llvm::encodeULEB128(kind, stream);
  llvm::encodeULEB128(operands.size(), stream);
  for (uint64_t operand : operands)
    llvm::encodeULEB128(operand, stream);
}

uint32_t shortHash(StringRef text) {
  return cf_hash_bytes(text.data(), text.size()) & CF_FACT_HASH_MASK;
}

cf_value_kind kindOf(QualType element) {
  if (element->isRecordType())
    return CF_VALUE_STRUCT;
  if (element->isPointerType() || element->isReferenceType())
    return CF_VALUE_POINTER;
  return element->isFloatingType() ? CF_VALUE_FLOATING : CF_VALUE_INTEGER;
}

// The vtable pointer counts as a void *.
QualType typeOfMember(const RecordDecl *record, const MemberDescription &member) {
  if (member.declaration)
    return plainType(member.declaration->getType());
  return member.base ? typeOf(member.base) : record->getASTContext().VoidPtrTy;
}

} // namespace

bool isAnalysed(const FunctionDecl *function) {
  const FunctionDecl *definition = nullptr;
  if (!function->hasBody(definition) || definition->isInvalidDecl() ||
      isInStandardLibrary(definition))
    return false;
  // The C library's headers give some of its functions a second body, to check or speed up calls.
  return !isInSystemHeader(definition) ||
         !(definition->getBuiltinID() || definition->hasAttr<GNUInlineAttr>());
}

bool isCDefinition(const FunctionDecl *function) {
  return function->isExternC() && isAnalysed(function) && !function->isInlined();
}

void FactWriter::addPlace() {
  if (wantedLocation == writtenLocation)
    return;
  writtenLocation = wantedLocation;
  PresumedLoc place = context.getSourceManager().getPresumedLoc(wantedLocation);
  if (place.isInvalid())
    return;
  uint32_t &file = files[place.getFilename()];
  if (!file) {
    SmallString<128> name(place.getFilename());
    context.getLangOpts().remapPathPrefix(name);
    file = string(llvm::sys::path::remove_leading_dotslash(name));
  }
  if (file != writtenFile || place.getLine() != writtenLine)
    appendRow(rows, CF_FACT_PLACE, {place.getLine(), file == writtenFile ? 0 : file});
  writtenFile = file;
  writtenLine = place.getLine();
}

void FactWriter::add(unsigned kind, ArrayRef<uint64_t> operands) {
  addPlace();
  appendRow(rows, kind, operands);
}

void FactWriter::addWithoutPlace(unsigned kind, ArrayRef<uint64_t> operands) {
  appendRow(rows, kind, operands);
}

uint32_t FactWriter::string(StringRef text) {
  auto [entry, isNew] = strings.try_emplace(text, strings.size() + 1);
  if (isNew) {
    llvm::raw_string_ostream stream(names);
    llvm::encodeULEB128(CF_FACT_STRING, stream);
    llvm::encodeULEB128(text.size(), stream);
    stream << text;
  }
  return entry->second;
}

uint64_t FactWriter::key(StringRef text) {
  return (cf_hash_bytes(text.data(), text.size()) & KeyMask) | 1;
}

uint64_t FactWriter::key(const ValueDecl *declaration) {
  if (const auto *field = dyn_cast<FieldDecl>(declaration))
    return key((Twine(describe(owningRecord(field)).id) + "." + Twine(offsetBits(field))).str());
  std::string text;
  llvm::raw_string_ostream stream(text);
  const auto *function = dyn_cast<FunctionDecl>(declaration);
  if (!declaration->isExternallyVisible()) {
    // A static function of a header is the same in each unit that includes it.
    const SourceManager &sources = context.getSourceManager();
    const FunctionDecl *definition = function ? function->getDefinition() : nullptr;
    if (!definition || !definition->isInlineSpecified() || definition->isCXXClassMember() ||
        definition->isTemplateInstantiation() || sources.isInMainFile(definition->getLocation()))
      return 0;
    PresumedLoc place = sources.getPresumedLoc(definition->getLocation());
    if (place.isInvalid())
      return 0;
    stream << llvm::sys::path::filename(place.getFilename()) << place.getLine() << ' '
           << function->getType().getCanonicalType().getAsString();
  }
  const auto *variable = dyn_cast<VarDecl>(declaration);
  if (!context.getLangOpts().CPlusPlus || (function && function->isExternC()) ||
      (variable && variable->isExternC())) {
    stream << identifierOf(declaration);
    return key(text);
  }
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  declaration->getNameForDiagnostic(stream, policy, /*Qualified=*/true);
  if (const auto *prototype =
          function ? function->getType()->getAs<FunctionProtoType>() : nullptr) {
    for (QualType parameter : prototype->param_types())
      stream << ',' << plainType(parameter).getAsString(policy);
    stream << prototype->getMethodQuals().getAsString() << int(prototype->getRefQualifier());
  }
  return key(text);
}

uint32_t FactWriter::symbol(uint64_t key, unsigned flags, StringRef name) {
  appendRow(names, CF_FACT_SYMBOL, {key, flags, name.empty() ? 0 : string(name)});
  return ++symbolCount;
}

uint32_t FactWriter::symbol(const FunctionDecl *function) {
  uint32_t &number = symbols[function->getCanonicalDecl()];
  if (number)
    return number;
  function = function->getMostRecentDecl();
  bool isDefined = isAnalysed(function) || isPureVirtual(function) || function->isDefaulted();
  bool allocates = function->hasAttr<RestrictAttr>() || function->hasAttr<AllocSizeAttr>();
  unsigned flags = (isDefined ? CF_SYMBOL_DEFINED : 0) | (allocates ? CF_SYMBOL_ALLOCATES : 0) |
                   (isCDefinition(function) ? CF_SYMBOL_LISTS_TYPES : 0);
  return number =
             symbol(key(function), flags, isDefined ? "" : function->getQualifiedNameAsString());
}

const RecordDescription &FactWriter::describe(const RecordDecl *record) {
  auto [entry, isNew] = descriptions.try_emplace(record);
  if (isNew)
    entry->second = describeRecord(record);
  return entry->second;
}

uint32_t FactWriter::memberIndex(const FieldDecl *field) {
  return describe(owningRecord(field)).memberIndex(field);
}

uint32_t FactWriter::typeHash(QualType type) {
  type = plainType(context.getBaseElementType(type));
  uint32_t &hash = typeHashes[type.getTypePtr()];
  if (hash)
    return hash;
  QualType core = type;
  std::string levels;
  for (; core->isPointerType() || core->isReferenceType(); levels += '*')
    core = plainType(context.getBaseElementType(core->getPointeeType()));
  if (const RecordDecl *record = core->getAsRecordDecl())
    return hash = shortHash(nameOf(record));
  const char *kind = core->isFunctionType() ? "code" : core->isFloatingType() ? "real" : "whole";
  return hash = shortHash((kind + Twine(sizeBytes(context, core)) + levels).str());
}

uint32_t FactWriter::typeByName(const RecordDecl *record) {
  if (auto known = types.find(record->getDefinition()); known != types.end())
    return known->second;
  auto [entry, isNew] = namedTypes.try_emplace(record->getCanonicalDecl(), typeCount + 1);
  if (isNew) {
    typeCount++;
    const RecordDecl *definition = definitionOf(typeOf(record));
    appendRow(
        names, CF_FACT_TYPE,
        {string(nameOf(record)), CF_TYPE_NAME_ONLY, 0, definition ? describe(definition).id : 0});
  }
  return entry->second;
}

uint32_t FactWriter::type(const RecordDecl *declared) {
  const RecordDecl *record = definitionOf(typeOf(declared));
  if (!record)
    return typeByName(declared);
  if (auto known = types.find(record); known != types.end())
    return known->second;
  const RecordDescription &description = describe(record);
  SmallVector<std::array<uint64_t, 8>> members;
  for (const MemberDescription &member : description.members) {
    QualType declaredType = typeOfMember(record, member);
    QualType element = plainType(context.getBaseElementType(declaredType));
    const RecordDecl *embedded = definitionOf(element);
    members.push_back({kindOf(element), member.layout.offset_bits, member.layout.size_bits,
                       typeHash(element), shortHash(member.name), embedded ? type(embedded) : 0,
                       declaredType->isArrayType() ? sizeBytes(context, element) * BitsPerByte : 0,
                       member.base && !cast<CXXRecordDecl>(member.base)->isPOD()});
  }
  uint64_t flags =
      (record->isUnion() ? CF_TYPE_UNION : 0) | (isInSystemHeader(record) ? CF_TYPE_SYSTEM : 0);
  appendRow(names, CF_FACT_TYPE,
            {string(nameOf(record)), flags, description.sizeBytes, description.id});
  for (const auto &member : members)
    appendRow(names, CF_FACT_MEMBER, member);
  return types[record] = ++typeCount;
}

void FactWriter::pin(cf_pin_kind kind, const FieldDecl *first, const FieldDecl *last,
                     const Twine &reason, SourceLocation location, unsigned flags) {
  const RecordDecl *record = owningRecord(last);
  if (isInSystemHeader(record) || !definitionOf(typeOf(record)))
    return;
  at(location);
  add(CF_FACT_PIN, {type(record), string(reason.str()), kind, first ? memberIndex(first) : 0,
                    memberIndex(last), flags});
}

void FactWriter::pinAll(cf_pin_kind kind, const RecordDecl *record, const Twine &reason,
                        SourceLocation location, unsigned flags) {
  record = definitionOf(typeOf(record));
  if (!record || record->field_empty())
    return;
  at(location);
  add(CF_FACT_PIN,
      {type(record), string(reason.str()), kind, 0, describe(record).members.size() - 1, flags});
}

} // namespace cachefrag::pins

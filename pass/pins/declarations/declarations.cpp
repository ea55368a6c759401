#include "pins/declarations/declarations.h"

#include "pins/declarations/assumptions.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/TypeLoc.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// Smaller alignments serve vector instructions, and every order keeps them.
constexpr uint64_t LineAlignmentBits = 64 * BitsPerByte;
// Smaller padding only spells out a hole.
constexpr uint64_t MinPaddingBytes = 8;

// Whether one of the lower-case words is a word of a snake_case or camelCase name.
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

bool isPacked(const RecordDecl *record) {
  const auto *limit = record->getAttr<MaxFieldAlignmentAttr>();
  return record->hasAttr<PackedAttr>() || llvm::any_of(record->fields(), [&](const auto *field) {
           return field->template hasAttr<PackedAttr>() ||
                  (limit &&
                   record->getASTContext().getTypeAlign(field->getType()) > limit->getAlignment());
         });
}

// Volatile fields alone prove nothing: threads share counters that way.
bool isRegisterBlock(const RecordDecl *record) {
  bool hasGap = false;
  bool hasRegister = false;
  for (const FieldDecl *field : record->fields())
    if (hasWord(identifierOf(field), {"reserved", "rsvd", "res"}))
      hasGap = true;
    else if (field->getType().isVolatileQualified())
      hasRegister = true;
    else
      return false;
  return hasGap && hasRegister;
}

bool mayRunPastItsEnd(const FieldDecl *field, llvm::SmallPtrSetImpl<const RecordDecl *> &seen) {
  const ASTContext &context = field->getASTContext();
  QualType type = field->getType();
  const RecordDecl *record = definitionOf(context.getBaseElementType(type));
  // The C library declares jmp_buf and va_list as arrays of one.
  if (record && isInSystemHeader(record) && !record->hasFlexibleArrayMember() &&
      !isa<ArrayType>(type))
    return false;
  if (type->isArrayType()) {
    const auto *bounded = context.getAsConstantArrayType(type);
    return !bounded || bounded->getSize().ule(1);
  }
  if (!record || record->field_empty() || !seen.insert(record).second)
    return false;
  auto mayRunOn = [&](const FieldDecl *inner) { return mayRunPastItsEnd(inner, seen); };
  return record->isUnion() ? llvm::any_of(record->fields(), mayRunOn) : mayRunOn(lastField(record));
}

void pinField(FactWriter &facts, const FieldDecl *field, bool isLast) {
  auto keepSides = [&](const char *reason, unsigned flags = 0) {
    facts.pin(CF_PIN_BARRIER, field, field, reason, field->getLocation(), flags);
  };
  QualType type = field->getType();
  uint64_t bytes = field->isBitField() ? 0 : sizeBytes(facts.context, type);
  if (hasAnnotation(field, CF_ANNOTATION_PINNED))
    keepSides(CF_PINNED_BY_HAND);
  if (field->getMaxAlignment() >= LineAlignmentBits)
    keepSides("aligned to start a cache line");
  if (bytes >= MinPaddingBytes && !field->isReferenced() &&
      hasWord(identifierOf(field), {"pad", "padding", "cacheline", "cachepad"}))
    keepSides("padding that keeps fields apart", CF_DECLARED_DOUBT);
  if (!isLast && type->isArrayType() && bytes == 0)
    keepSides("an empty array that marks a place");
}

// As in `char tag[4]; char nul;`, where code runs off the array on purpose.
bool endsArray(const FieldDecl *field, const FieldDecl *previous) {
  const ArrayType *array = previous ? previous->getType()->getAsArrayTypeUnsafe() : nullptr;
  return array && plainType(array->getElementType()) == plainType(field->getType()) &&
         hasWord(identifierOf(field),
                 {"nul", "null", "zero", "eos", "term", "terminator", "sentinel"});
}

void pinRecord(FactWriter &facts, const RecordDecl *record) {
  auto keepWhole = [&](const char *reason, unsigned flags = 0) {
    facts.pinAll(CF_PIN_PREFIX, record, reason, record->getLocation(), flags | CF_DECLARED_WHOLE);
  };
  if (hasAnnotation(record, CF_ANNOTATION_PINNED))
    keepWhole(CF_PINNED_BY_HAND);
  if (isPacked(record))
    keepWhole("packed, as a file or wire format is");
  if (isRegisterBlock(record))
    keepWhole("a block of volatile registers", CF_DECLARED_DOUBT);
  const FieldDecl *last = lastField(record);
  const FieldDecl *previous = nullptr;
  for (const FieldDecl *field : record->fields()) {
    pinField(facts, field, record->isUnion() || field == last);
    if (!record->isUnion() && endsArray(field, previous))
      facts.pin(CF_PIN_BLOCK, previous, field, "a field that ends the array before it",
                field->getLocation(), CF_DECLARED_DOUBT);
    previous = field;
  }
  llvm::SmallPtrSet<const RecordDecl *, 4> seen;
  if (last && !record->isAnonymousStructOrUnion() && mayRunPastItsEnd(last, seen))
    facts.pin(CF_PIN_LAST, last, last, "a trailing array that may run past the struct's end",
              last->getLocation());
}

// Before C11, a typedef of an array with a negative size served as a static assertion.
void visitArrayBounds(const TypeSourceInfo *type, llvm::function_ref<bool(const Stmt *)> visit) {
  if (type && type->getType()->isConstantArrayType())
    for (TypeLoc inner = type->getTypeLoc(); inner; inner = inner.getNextTypeLoc())
      if (auto array = inner.getAs<ConstantArrayTypeLoc>())
        forEachWithin(array.getSizeExpr(), visit);
}

} // namespace

void addDeclaredPins(FactWriter &facts, const UnitCode &code) {
  std::function<bool(const Stmt *)> visit = [&](const Stmt *statement) {
    pinAssumptions(facts, statement);
    if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(statement);
        size && size->isArgumentType())
      visitArrayBounds(size->getArgumentTypeInfo(), visit);
    return true;
  };
  for (const Decl *declaration : code.declarations)
    if (const auto *record = dyn_cast<RecordDecl>(declaration)) {
      if (record->isCompleteDefinition() && !record->isLambda())
        pinRecord(facts, record);
    } else if (const auto *assertion = dyn_cast<StaticAssertDecl>(declaration)) {
      pinAssertedOffsets(facts, assertion->getAssertExpr());
      // The compiler itself refuses a layout that exceeds a limit.
      if (!isSizeLimit(facts.context, assertion->getAssertExpr()->IgnoreParenImpCasts()))
        forEachWithin(assertion->getAssertExpr(), visit);
    } else if (const auto *alias = dyn_cast<TypedefNameDecl>(declaration)) {
      visitArrayBounds(alias->getTypeSourceInfo(), visit);
    } else if (const auto *enumerator = dyn_cast<EnumConstantDecl>(declaration)) {
      forEachWithin(enumerator->getInitExpr(), visit);
    } else if (isa<VarDecl, FieldDecl>(declaration)) {
      visitArrayBounds(cast<DeclaratorDecl>(declaration)->getTypeSourceInfo(), visit);
      if (const auto *field = dyn_cast<FieldDecl>(declaration))
        forEachWithin(field->getBitWidth(), visit);
    }
  for (const FunctionDecl *function : code.functions)
    forEachWithin(function, visit);
  for (const VarDecl *global : code.globals)
    forEachWithin(global->getInit(), visit);
}

} // namespace cachefrag::pins

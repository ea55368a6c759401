#include "frontend/pins/declarations.h"

#include "frontend/pins/overlays.h"
#include "records/record_description.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace cachefrag::old_pins {
namespace {

// Smaller alignments serve vector instructions, and every order keeps them.
constexpr uint64_t LineAlignmentBits = 64 * BitsPerByte;
// Smaller padding only spells out a hole.
constexpr uint64_t MinPaddingBits = 8 * BitsPerByte;

bool isPacked(const Layouts &layouts, const RecordDecl *record) {
  const auto *limit = record->getAttr<MaxFieldAlignmentAttr>();
  return record->hasAttr<PackedAttr>() || llvm::any_of(record->fields(), [&](const auto *field) {
           return field->template hasAttr<PackedAttr>() ||
                  (limit && layouts.context.getTypeAlign(field->getType()) > limit->getAlignment());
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

bool mayRunPastItsEnd(Layouts &layouts, QualType type) {
  const RecordDecl *record = layouts.elementRecord(type);
  // The C library declares jmp_buf and va_list as arrays of one.
  if (record && layouts.isInSystemHeader(record) && !record->hasFlexibleArrayMember() &&
      !isa<ArrayType>(type))
    return false;
  if (type->isArrayType()) {
    const auto *bounded = layouts.context.getAsConstantArrayType(type);
    return !bounded || bounded->getSize().ule(1);
  }
  if (!record)
    return false;
  ArrayRef<Part> parts = layouts.parts(record);
  return llvm::any_of(record->isUnion() ? parts : parts.take_back(),
                      [&](const Part &part) { return mayRunPastItsEnd(layouts, part.type); });
}

void pinField(PinSet &pins, const Part &part, bool isLast) {
  const FieldDecl *field = part.field;
  SourceLocation location = field->getLocation();
  if (hasAnnotation(field, CF_ANNOTATION_PINNED))
    pins.keepSides(field, {"pinned in the source", location});
  if (field->getMaxAlignment() >= LineAlignmentBits)
    pins.keepSides(field, {"aligned to start a cache line", location});
  if (part.sizeBits >= MinPaddingBits && !pins.layouts.holdsPointers(part.type) &&
      (part.type->isArrayType() || !field->isReferenced()) &&
      hasWord(identifierOf(field), {"pad", "padding", "cacheline", "cachepad"}))
    pins.keepSides(field, {"padding that keeps fields apart", location});
  if (!isLast && part.type->isArrayType() && part.sizeBits == 0)
    pins.keepSides(field, {"an empty array that marks a place", location});
}

} // namespace

void pinDeclaration(PinSet &pins, const RecordDecl *record) {
  Layouts &layouts = pins.layouts;
  SourceLocation location = record->getLocation();
  if (hasAnnotation(record, CF_ANNOTATION_PINNED))
    pins.keepWhole(typeOf(record), {"pinned in the source", location});
  if (isPacked(layouts, record))
    pins.keepWhole(typeOf(record), {"packed, as a file or wire format is", location});
  if (isRegisterBlock(record))
    pins.keepWhole(typeOf(record), {"a block of volatile registers", location});
  if (record->isUnion())
    pinUnionAlternatives(pins, record);

  const std::vector<Part> &parts = layouts.parts(record);
  for (const Part &part : parts)
    if (part.field)
      pinField(pins, part, record->isUnion() || &part == &parts.back());
  if (!parts.empty() && parts.back().field && !record->isAnonymousStructOrUnion() &&
      mayRunPastItsEnd(layouts, parts.back().type))
    pins.keepLast(parts.back().field, {"a trailing array that may run past the struct's end",
                                       parts.back().field->getLocation()});
}

void pinMacroHeaders(PinSet &pins, ArrayRef<const RecordDecl *> records) {
  const SourceManager &sources = pins.layouts.context.getSourceManager();
  // The last field that the macro declares in each record, by where the macro spells its first.
  llvm::MapVector<SourceLocation, SmallVector<const FieldDecl *>> headers;
  for (const RecordDecl *record : records) {
    if (record->field_empty() || !record->field_begin()->getLocation().isMacroID() ||
        record->getDeclContext()->isFunctionOrMethod())
      continue;
    SourceLocation start = record->field_begin()->getLocation();
    SourceLocation use = sources.getExpansionLoc(start);
    if (use == sources.getExpansionLoc(record->getBraceRange().getBegin()))
      continue; // the macro writes the whole record, as a template would
    const FieldDecl *last = nullptr;
    for (const FieldDecl *field : record->fields())
      if (sources.getExpansionLoc(field->getLocation()) == use)
        last = field;
    headers[sources.getSpellingLoc(start)].push_back(last);
  }
  for (const auto &[spelling, lastFields] : headers)
    for (const FieldDecl *last : lastFields) {
      const FieldDecl *other = last == lastFields.front() ? lastFields.back() : lastFields.front();
      if (other->getLocation() != last->getLocation())
        pins.keepThrough(last,
                         {"starts with the same macro as " + nameOf(typeOf(other->getParent())),
                          last->getLocation()});
    }
}

} // namespace cachefrag::old_pins

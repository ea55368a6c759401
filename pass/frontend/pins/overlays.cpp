#include "frontend/pins/overlays.h"

using namespace clang;

namespace cachefrag::old_pins {
namespace {

bool isSameField(const Leaf &left, const Leaf &right) {
  return left.offsetBits == right.offsetBits && left.holdsSame(right) &&
         !identifierOf(left.field).empty() && identifierOf(left.field) == identifierOf(right.field);
}

// Up to the first difference, names do not matter. After it, only a field that has the same name
// in the same place counts.
uint64_t commonBits(ArrayRef<Leaf> left, ArrayRef<Leaf> right) {
  uint64_t common = 0;
  bool agreed = true;
  while (!left.empty() && !right.empty()) {
    const Leaf &one = left.front();
    const Leaf &other = right.front();
    agreed = agreed && one.holdsSame(other) &&
             std::max(one.offsetBits, common) == std::max(other.offsetBits, common);
    uint64_t end = std::min(one.endBits(), other.endBits());
    if (agreed || isSameField(one, other))
      common = std::max(end, one.offsetBits + 1); // a flexible array has no length
    left = left.drop_front(one.endBits() == end);
    right = right.drop_front(other.endBits() == end);
  }
  return common;
}

// The type itself, or a union's alternatives.
void addReadings(Layouts &layouts, QualType type, SmallVectorImpl<QualType> &readings) {
  const RecordDecl *record = definitionOf(type);
  if (!record || !record->isUnion())
    return readings.push_back(type);
  for (const Part &part : layouts.parts(record))
    addReadings(layouts, part.type, readings);
}

uint64_t commonBits(Layouts &layouts, QualType left, QualType right) {
  SmallVector<QualType> leftReadings;
  SmallVector<QualType> rightReadings;
  addReadings(layouts, left, leftReadings);
  addReadings(layouts, right, rightReadings);
  uint64_t common = 0;
  for (QualType one : leftReadings)
    for (QualType other : rightReadings)
      common = std::max(common, commonBits(layouts.leaves(one), layouts.leaves(other)));
  return common;
}

bool keepFirstMember(PinSet &pins, QualType outer, const RecordDecl *inner, const Cause &cause) {
  if (!inner || !pins.layouts.embedsAt(outer, 0, inner))
    return false;
  const RecordDecl *record = pins.layouts.elementRecord(outer);
  if (record != inner)
    for (const Part &part : pins.layouts.parts(record))
      if (part.offsetBits == 0 && keepFirstMember(pins, part.type, inner, cause) && part.field)
        pins.keepThrough(part.field, cause);
  return true;
}

// A scalar or an array of them, beside a struct in a union. It may be a second view of the struct,
// an unrelated alternative, or there only for its size or alignment.
void pinScalarAlternative(PinSet &pins, const Part &structure, const Part &scalar) {
  Layouts &layouts = pins.layouts;
  const std::vector<Leaf> &leaves = layouts.leaves(structure.type);
  StringRef name = identifierOf(scalar.field);
  if (leaves.empty() || name.empty() || hasFragment(name, {"pad", "align", "dummy", "unused"}))
    return;
  Cause cause{("overlaid with '" + name + "' in a union").str(), scalar.field->getLocation()};
  QualType element = layouts.context.getBaseElementType(scalar.type);
  uint64_t runBits = endOfRun(layouts, structure.type, 0, element);
  bool isPlainData = !layouts.holdsPointers(structure.type) && !layouts.holdsPointers(element);
  if (scalar.type->isArrayType() || scalar.type->isVectorType()) {
    bool isRawView = scalar.sizeBits == structure.sizeBits && !layouts.holdsPointers(element);
    uint64_t arrayBits = scalar.sizeBits ? scalar.sizeBits : AllBits;
    pins.keepStart(structure.type,
                   isPlainData || isRawView ? arrayBits : std::min(runBits, arrayBits), cause);
  } else if (isPlainData && scalar.sizeBits >= structure.sizeBits) {
    pins.keepWhole(structure.type, cause);
  } else if (runBits && (element->isIntegralOrEnumerationType() ||
                         name == identifierOf(leaves.front().field))) {
    pins.keepStart(structure.type, scalar.sizeBits, cause);
  }
}

// Two structs of plain numbers that fill the same bytes are two views of them, as with the halves
// and the quarters of a register.
bool areTwoViews(Layouts &layouts, const Part &left, const Part &right) {
  constexpr uint64_t WidestRegisterBits = 128;
  return left.sizeBits == right.sizeBits && left.sizeBits <= WidestRegisterBits &&
         !layouts.holdsPointers(left.type) && !layouts.holdsPointers(right.type) &&
         layouts.elementRecord(left.type) != layouts.elementRecord(right.type);
}

} // namespace

const RecordDecl *firstMemberRecord(Layouts &layouts, const RecordDecl *record) {
  const std::vector<Part> &parts = layouts.parts(record);
  return parts.empty() || parts.front().offsetBits ? nullptr : definitionOf(parts.front().type);
}

bool keepCommonStart(PinSet &pins, QualType left, QualType right, StringRef relation,
                     SourceLocation location) {
  Layouts &layouts = pins.layouts;
  Cause leftCause{(relation + " " + nameOf(layouts.context.getBaseElementType(right))).str(),
                  location};
  Cause rightCause{(relation + " " + nameOf(layouts.context.getBaseElementType(left))).str(),
                   location};
  if (keepFirstMember(pins, left, layouts.elementRecord(right), leftCause) ||
      keepFirstMember(pins, right, layouts.elementRecord(left), rightCause))
    return true;
  uint64_t bits = commonBits(layouts, left, right);
  pins.keepStart(left, bits, leftCause, right);
  pins.keepStart(right, bits, rightCause, left);
  return bits != 0;
}

uint64_t endOfRun(Layouts &layouts, QualType record, uint64_t beginBits, QualType scalar) {
  uint64_t end = beginBits;
  const std::vector<Leaf> &wanted = layouts.leaves(scalar);
  if (wanted.empty())
    return end;
  for (const Leaf &leaf : layouts.leaves(record))
    if (leaf.offsetBits <= end && leaf.endBits() > end && leaf.holdsSame(wanted.front()))
      end = leaf.endBits();
  return end;
}

void pinUnionAlternatives(PinSet &pins, const RecordDecl *record) {
  Layouts &layouts = pins.layouts;
  ArrayRef<Part> parts = layouts.parts(record);
  for (const Part &part : parts) {
    if (!layouts.elementRecord(part.type))
      continue;
    for (const Part &other : parts) {
      if (!layouts.elementRecord(other.type)) {
        pinScalarAlternative(pins, part, other);
      } else if (&other < &part) {
        SourceLocation location = part.field->getLocation();
        keepCommonStart(pins, part.type, other.type, "shares its start, in a union, with",
                        location);
        if (areTwoViews(layouts, part, other))
          for (const Part *view : {&part, &other})
            pins.keepWhole(view->type, {"overlaid with a struct of its size in a union", location});
      }
    }
  }
}

} // namespace cachefrag::old_pins

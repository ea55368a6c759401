#include "frontend/pins/pin_set.h"

#include "records/record_description.h"

using namespace clang;

namespace cachefrag::old_pins {
namespace {

// The direct member of its owning record that is the field or holds it anonymously.
const FieldDecl *memberHolding(const FieldDecl *field) {
  const RecordDecl *parent = field->getParent();
  if (parent != owningRecord(field))
    for (const FieldDecl *holder : cast<RecordDecl>(parent->getParent())->fields())
      if (definitionOf(holder->getType()) == parent)
        return memberHolding(holder);
  return field;
}

} // namespace

void PinSet::add(const RecordDecl *record, cf_pin_kind kind, const FieldDecl *first,
                 const FieldDecl *last, const Cause &cause) {
  if (isDescribable(record) && !record->isUnion() && !record->field_empty() &&
      !layouts.isInSystemHeader(record) && added.emplace(record, kind, first, last).second)
    pins.push_back({record, kind, first, last, cause.reason, cause.location});
}

void PinSet::keepIfInSystemHeader(const RecordDecl *record) {
  if (isDescribable(record) && layouts.isInSystemHeader(record) &&
      added.emplace(record, CF_PIN_PREFIX, nullptr, nullptr).second)
    pins.push_back({record, CF_PIN_PREFIX, nullptr, nullptr, "defined in a system header",
                    record->getLocation()});
}

void PinSet::keepMembers(const RecordDecl *record, const Cause &cause) {
  add(record, CF_PIN_PREFIX, nullptr, nullptr, cause);
}

void PinSet::keepThrough(const FieldDecl *field, const Cause &cause) {
  const RecordDecl *record = owningRecord(field);
  const FieldDecl *member = memberHolding(field);
  bool isLast = layouts.parts(record).back().field == member;
  add(record, CF_PIN_PREFIX, nullptr, isLast ? nullptr : member, cause);
}

void PinSet::keepOrder(const FieldDecl *first, const FieldDecl *second, const Cause &cause) {
  first = memberHolding(first);
  second = memberHolding(second);
  if (first == second || first->getParent() != second->getParent())
    return;
  if (first->getFieldIndex() > second->getFieldIndex())
    std::swap(first, second);
  add(first->getParent(), CF_PIN_ORDER, first, second, cause);
}

void PinSet::keepLast(const FieldDecl *field, const Cause &cause) {
  field = memberHolding(field);
  add(field->getParent(), CF_PIN_LAST, field, field, cause);
}

void PinSet::keepSides(const FieldDecl *field, const Cause &cause) {
  field = memberHolding(field);
  add(field->getParent(), CF_PIN_BARRIER, field, field, cause);
}

void PinSet::keepWhole(QualType type, const Cause &cause) {
  const RecordDecl *record = layouts.elementRecord(type);
  if (!record || !wholeRecords.insert(record).second)
    return;
  keepMembers(record, cause);
  for (const Part &part : layouts.parts(record))
    keepWhole(part.type, cause);
}

void PinSet::keepStart(QualType type, uint64_t bits, const Cause &cause, QualType twin) {
  keepStartAt(type, bits, cause, twin, 0);
}

void PinSet::keepStartAt(QualType type, uint64_t bits, const Cause &cause, QualType twin,
                         uint64_t twinOffsetBits) {
  const RecordDecl *record = layouts.elementRecord(type);
  if (!record || (!twin.isNull() && layouts.embedsAt(twin, twinOffsetBits, record)))
    return;
  if (twin.isNull() && bits >= layouts.sizeBits(typeOf(record)))
    return keepWhole(type, cause);
  const FieldDecl *last = nullptr;
  for (const Part &part : layouts.parts(record))
    if (part.offsetBits < bits) {
      last = part.field;
      keepStartAt(part.type, bits - part.offsetBits, cause, twin, twinOffsetBits + part.offsetBits);
    }
  if (last && owningRecord(last) == record)
    keepThrough(last, cause);
}

void PinSet::keepFront(QualType type, uint64_t bits, const Cause &cause) {
  const RecordDecl *record = layouts.elementRecord(type);
  if (!record || bits >= layouts.sizeBits(typeOf(record)))
    return;
  const FieldDecl *last = nullptr;
  for (const Part &part : layouts.parts(record))
    if (part.offsetBits < bits) {
      last = part.field;
      keepFront(part.type, bits - part.offsetBits, cause);
    }
  if (last)
    keepThrough(last, cause);
}

void PinSet::keepSpan(const RecordDecl *record, uint64_t beginBits, uint64_t endBits,
                      const Cause &cause) {
  const FieldDecl *first = nullptr;
  const FieldDecl *last = nullptr;
  for (const Part &part : layouts.parts(record)) {
    if (!part.field || part.endBits() <= beginBits || part.offsetBits >= endBits)
      continue;
    first = first ? first : part.field;
    last = part.field;
    if (part.offsetBits >= beginBits)
      keepFront(part.type, endBits - part.offsetBits, cause);
  }
  if (first != last)
    add(record, CF_PIN_BLOCK, first, last, cause);
}

std::vector<Pin> PinSet::take() {
  // Of a record's prefixes only the longest matters, and it makes needless the pins that lie in it.
  auto reach = [](const FieldDecl *last) { return last ? last->getFieldIndex() + 1 : UINT32_MAX; };
  llvm::DenseMap<const RecordDecl *, uint32_t> prefixes;
  for (const Pin &pin : pins)
    if (pin.kind == CF_PIN_PREFIX)
      prefixes[pin.record] = std::max(prefixes[pin.record], reach(pin.last));
  llvm::erase_if(pins, [&](const Pin &pin) {
    uint32_t prefix = prefixes.lookup(pin.record);
    return pin.kind == CF_PIN_PREFIX ? reach(pin.last) < prefix : reach(pin.last) <= prefix;
  });
  return std::move(pins);
}

} // namespace cachefrag::old_pins

#include "plan/constraints.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

// The member of that name, or else the nearest one in the given direction that has a namesake.
std::optional<uint32_t> findNamesake(const Layout &from, int64_t member, int direction,
                                     const Layout &to) {
  for (; member >= 0 && member < static_cast<int64_t>(from.members.size()); member += direction) {
    const Member &wanted = from.members[member];
    auto found = llvm::find_if(to.members, [&](const Member &candidate) {
      return candidate.name == wanted.name && candidate.offset == wanted.offset;
    });
    if (found != to.members.end())
      return found - to.members.begin();
    if (!direction)
      break;
  }
  return std::nullopt;
}

} // namespace

void addConstraint(std::vector<Constraint> &constraints, const Constraint &constraint) {
  bool isNew = llvm::none_of(constraints, [&](const Constraint &known) {
    return known.kind == constraint.kind && known.first == constraint.first &&
           known.last == constraint.last;
  });
  if (isNew)
    constraints.push_back(constraint);
}

std::optional<Constraint> translate(Constraint constraint, const Layout &from, const Layout &to) {
  if (from.key.id == to.key.id)
    return constraint;
  bool isRange = constraint.kind == CF_PIN_PREFIX || constraint.kind == CF_PIN_BLOCK;
  bool isBarrier = constraint.kind == CF_PIN_BARRIER;
  std::optional<uint32_t> first = findNamesake(from, constraint.first, isRange || isBarrier, to);
  std::optional<uint32_t> last = findNamesake(from, constraint.last, isRange ? -1 : 0, to);
  if (constraint.kind == CF_PIN_PREFIX || constraint.kind == CF_PIN_LAST)
    first = constraint.kind == CF_PIN_PREFIX ? 0 : last;
  if (isBarrier)
    last = first;
  if (!first || !last || (isRange && *first > *last))
    return std::nullopt;
  constraint.first = *first;
  constraint.last = *last;
  return constraint;
}

cf_pin toPin(cf_arena &arena, const Constraint &constraint) {
  return {constraint.kind,
          constraint.first,
          constraint.last,
          cf_arena_string(&arena, constraint.reason.c_str()),
          {cf_arena_string(&arena, constraint.place.path.c_str()), "", constraint.place.line},
          false};
}

std::vector<Constraint> constraintsOf(const cf_struct &record) {
  std::vector<Constraint> constraints;
  for (const cf_pin &pin : ArrayRef(record.pins, record.pin_count))
    constraints.push_back(
        {pin.kind, pin.first, pin.last, pin.reason, {pin.place.file, pin.place.line}});
  return constraints;
}

cf_struct toStruct(cf_arena &arena, const Layout &layout) {
  cf_struct record{};
  record.size_bytes = layout.sizeBytes;
  record.align_bytes = layout.alignBytes;
  record.flags = layout.dialect.cxx ? CF_STRUCT_CXX : 0;
  record.members = CF_NEW(&arena, cf_member, layout.members.size());
  for (const Member &member : layout.members) {
    const cf_abi_member &at = member.layout;
    record.members[record.member_count++] = {
        "", at.offset_bits, at.size_bits, at.type_id, at.align_bytes, at.unit_size_bytes, at.flags};
  }
  return record;
}

std::vector<Constraint> findBroken(cf_struct record, const cf_suggestion &order,
                                   ArrayRef<Constraint> constraints) {
  std::vector<Constraint> broken;
  for (const Constraint &constraint : constraints) {
    cf_arena scratch{};
    cf_pin pin = toPin(scratch, constraint);
    record.pins = &pin;
    record.pin_count = 1;
    if (!cf_layout_honours_pins(&scratch, &record, &order))
      broken.push_back(constraint);
    cf_arena_release(&scratch);
  }
  return broken;
}

std::string describe(const Constraint &constraint) {
  return constraint.reason +
         (constraint.place.path.empty() ? "" : " (" + constraint.place.describe() + ")");
}

} // namespace cachefrag

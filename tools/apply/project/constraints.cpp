#include "project/constraints.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace cachefrag {
namespace {

constexpr uint32_t ShownReasons = 3;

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

// With their paths as messages give them.
std::vector<cf_pin> toShownPins(cf_arena &arena, ArrayRef<Constraint> constraints) {
  std::vector<cf_pin> pins;
  for (Constraint constraint : constraints) {
    if (!constraint.place.path.empty())
      constraint.place.path = Place{constraint.place.path, 0}.describe();
    pins.push_back(toPin(arena, constraint));
  }
  return pins;
}

} // namespace

void addConstraint(std::vector<Constraint> &constraints, const Constraint &constraint) {
  bool isNew = llvm::none_of(constraints, [&](const Constraint &known) {
    return known.kind == constraint.kind && known.first == constraint.first &&
           known.last == constraint.last && known.origin == constraint.origin &&
           (constraint.origin == Constraint::Text ||
            (known.place.line == constraint.place.line &&
             known.place.path == constraint.place.path && known.reason == constraint.reason));
  });
  if (isNew)
    constraints.push_back(constraint);
}

std::optional<Constraint> translate(Constraint constraint, const Layout &from, const Layout &to) {
  if (from.key.id == to.key.id)
    return constraint;
  if (constraint.kind == CF_PIN_SIZE) {
    constraint.first = constraint.last = 0;
    return constraint;
  }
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
          constraint.origin == Constraint::Doubt};
}

std::vector<Constraint> constraintsOf(const cf_struct &record) {
  std::vector<Constraint> constraints;
  for (const cf_pin &pin : ArrayRef(record.pins, record.pin_count))
    constraints.push_back({pin.kind,
                           pin.first,
                           pin.last,
                           pin.reason,
                           {pin.place.file, pin.place.line},
                           pin.is_doubt ? Constraint::Doubt : Constraint::Pin});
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
  cf_arena scratch{};
  record.pins = CF_NEW(&scratch, cf_pin, constraints.size());
  record.pin_count = 0;
  for (const Constraint &constraint : constraints)
    record.pins[record.pin_count++] = toPin(scratch, constraint);
  const bool *isBroken = cf_layout_broken_pins(&scratch, &record, &order);
  std::vector<Constraint> broken;
  for (size_t index = 0; index < constraints.size(); index++)
    if (isBroken[index])
      broken.push_back(constraints[index]);
  cf_arena_release(&scratch);
  return broken;
}

bool isLiftable(const Constraint &constraint) {
  cf_pin pin{};
  pin.reason = constraint.reason.c_str();
  return constraint.origin != Constraint::Text && cf_pin_is_liftable(&pin);
}

std::string describe(const Constraint &constraint) { return describeByReason(constraint).front(); }

std::vector<std::string> describeByReason(ArrayRef<Constraint> constraints) {
  cf_arena scratch{};
  std::vector<cf_pin> pins = toShownPins(scratch, constraints);
  uint32_t groupCount = 0;
  const cf_pin_group *groups = cf_group_pins(&scratch, pins.data(), pins.size(), &groupCount);
  std::vector<std::string> lines;
  for (const cf_pin_group &group : ArrayRef(groups, std::min(groupCount, ShownReasons))) {
    const cf_pin &pin = *group.pin;
    std::string place = *pin.place.file ? Place{pin.place.file, pin.place.line}.describe() : "";
    lines.push_back(std::string(pin.is_doubt ? "a doubt: " : "") +
                    (pin.kind == CF_PIN_SIZE ? "it must keep its size, without padding: " : "") +
                    cf_describe_pin_group(&scratch, &group, pin.reason, place.c_str()));
  }
  if (groupCount > ShownReasons)
    lines.emplace_back(cf_counted(&scratch, groupCount - ShownReasons, "more reason"));
  cf_arena_release(&scratch);
  return lines;
}

std::string suggestUnpinning(const cf_struct &record, ArrayRef<Constraint> constraints) {
  if (constraints.empty() || !llvm::all_of(constraints, isLiftable))
    return "";
  cf_arena scratch{};
  std::vector<cf_pin> pins = toShownPins(scratch, constraints);
  std::string options = cf_unpin_options(&scratch, &record, pins.data(), pins.size());
  cf_arena_release(&scratch);
  return "if the program does not depend on that, try " + options;
}

std::string describeObstacles(const cf_struct &record, ArrayRef<Constraint> constraints) {
  std::vector<std::string> parts = describeByReason(constraints);
  if (std::string advice = suggestUnpinning(record, constraints); !advice.empty())
    parts.push_back(advice);
  return llvm::join(parts, "; ");
}

} // namespace cachefrag

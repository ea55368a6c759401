#include "analysis/layout/constraints.h"

#include "analysis/layout/layout.h"
#include "analysis/layout/thresholds.h"
#include "support/numbers.h"
#include "support/sort.h"

enum member_rule {
  KEEPS_OFFSET = 1 << 0,   /* and nothing crosses it */
  KEEPS_DISTANCE = 1 << 1, /* to the member before it */
  FOLLOWS = 1 << 2,        /* comes straight after the member before it */
};

static bool is_bit_field(const struct cf_member *member) {
  return member->flags & CF_MEMBER_BIT_FIELD;
}

/* Programs use an array without elements in mid-struct to mark a place, so it stays too. */
static bool is_immovable(const struct cf_member *member) {
  return (member->flags & (CF_MEMBER_BASE | CF_MEMBER_FLEXIBLE)) ||
         ((member->flags & CF_MEMBER_ARRAY) && !member->size_bits);
}

static void add_pin_rules(struct cf_arena *arena, struct cf_constraints *constraints) {
  const struct cf_struct *record = constraints->record;
  uint32_t *block_lasts = CF_NEW(arena, uint32_t, record->member_count); /* by first member */
  uint32_t prefix_end = 0;
  for (uint32_t i = 0; i < record->pin_count; i++) {
    const struct cf_pin *pin = &record->pins[i];
    if (pin->first >= record->member_count || pin->last >= record->member_count)
      prefix_end = record->member_count;
    else if (pin->kind == CF_PIN_PREFIX)
      prefix_end = CF_MAX(prefix_end, pin->last + 1);
    else if (pin->kind == CF_PIN_BLOCK)
      block_lasts[pin->first] = CF_MAX(block_lasts[pin->first], pin->last);
    else if (pin->kind == CF_PIN_LAST)
      constraints->rules[pin->last] |= KEEPS_OFFSET;
    else if (pin->kind == CF_PIN_BARRIER)
      constraints->rules[pin->first] |= KEEPS_OFFSET;
    else if (pin->kind == CF_PIN_SIZE)
      constraints->keeps_size = true;
  }
  for (uint32_t member = 0, block_last = 0; member < record->member_count; member++) {
    if (member < prefix_end)
      constraints->rules[member] |= KEEPS_OFFSET;
    if (member > 0 && member <= block_last)
      constraints->rules[member] |= KEEPS_DISTANCE | FOLLOWS;
    block_last = CF_MAX(block_last, block_lasts[member]);
  }
}

static void add_rules(struct cf_arena *arena, struct cf_constraints *constraints) {
  const struct cf_struct *record = constraints->record;
  add_pin_rules(arena, constraints);
  for (uint32_t i = record->member_count; i--;) {
    if (is_immovable(&record->members[i]))
      constraints->rules[i] |= KEEPS_OFFSET;
    if (i > 0 && is_bit_field(&record->members[i]) && is_bit_field(&record->members[i - 1]))
      constraints->rules[i] |= FOLLOWS;
    if ((constraints->rules[i] & KEEPS_OFFSET) && (constraints->rules[i] & FOLLOWS))
      constraints->rules[i - 1] |= KEEPS_OFFSET;
  }
}

static void add_groups(struct cf_arena *arena, struct cf_constraints *constraints) {
  const struct cf_struct *record = constraints->record;
  constraints->groups = CF_NEW(arena, struct cf_member_group, record->member_count);
  for (uint32_t i = 0; i < record->member_count; i++) {
    if (!(constraints->rules[i] & FOLLOWS))
      constraints->groups[constraints->group_count++].first_member = i;
    struct cf_member_group *group = &constraints->groups[constraints->group_count - 1];
    group->end_member = i + 1;
    group->align_bytes = CF_MAX(group->align_bytes, record->members[i].align_bytes);
  }
}

static bool is_fixed(const struct cf_constraints *constraints, uint32_t group) {
  return constraints->rules[constraints->groups[group].first_member] & KEEPS_OFFSET;
}

/* A group may stand anywhere between the nearest fixed groups on either side. */
static void add_ranges(struct cf_constraints *constraints) {
  for (uint32_t first = 0, end; first < constraints->group_count; first = end) {
    end = first + 1;
    while (!is_fixed(constraints, first) && end < constraints->group_count &&
           !is_fixed(constraints, end))
      end++;
    constraints->can_move |= end - first > 1;
    for (uint32_t i = first; i < end; i++) {
      constraints->groups[i].first_position = first;
      constraints->groups[i].end_position = end;
    }
  }
}

static int compare_precedences(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cf_precedence *)right)->earlier,
                    ((const struct cf_precedence *)left)->earlier);
}

static void add_precedences(struct cf_arena *arena, struct cf_constraints *constraints) {
  const struct cf_struct *record = constraints->record;
  uint32_t *group_of = CF_NEW(arena, uint32_t, record->member_count);
  for (uint32_t i = 0; i < constraints->group_count; i++)
    for (uint32_t member = constraints->groups[i].first_member;
         member < constraints->groups[i].end_member;)
      group_of[member++] = i;
  struct cf_map known = {0}; /* many pins may ask for one precedence, and each slows the search */
  for (uint32_t i = 0; i < record->pin_count; i++) {
    const struct cf_pin *pin = &record->pins[i];
    if (pin->kind != CF_PIN_ORDER || pin->first >= pin->last || pin->last >= record->member_count)
      continue;
    struct cf_precedence precedence = {group_of[pin->first], group_of[pin->last]};
    uint32_t *index = cf_map_entry(arena, &known, cf_hash_bytes(&precedence, sizeof precedence));
    if (precedence.earlier != precedence.later && *index == CF_MAP_ABSENT) {
      *index = constraints->precedence_count;
      CF_APPEND(arena, constraints->precedences, constraints->precedence_count, precedence);
    }
  }
  cf_sort(arena, constraints->precedences, constraints->precedence_count,
          sizeof *constraints->precedences, compare_precedences, NULL);
}

struct cf_constraints cf_constraints_new(struct cf_arena *arena, const struct cf_struct *record) {
  struct cf_constraints constraints = {.record = record,
                                       .rules = CF_NEW(arena, uint8_t, record->member_count)};
  add_rules(arena, &constraints);
  add_groups(arena, &constraints);
  add_ranges(&constraints);
  add_precedences(arena, &constraints);
  return constraints;
}

bool cf_member_is_held(const struct cf_constraints *constraints, uint32_t member) {
  return (constraints->rules[member] & (KEEPS_OFFSET | KEEPS_DISTANCE)) ||
         (member + 1 < constraints->record->member_count &&
          (constraints->rules[member + 1] & KEEPS_DISTANCE));
}

static uint64_t bytes_for(uint64_t bits) { return (bits + 7) / 8; }

/* Pads up to the member's present offset, or returns how far off it is. */
static uint64_t restore_offset(const struct cf_member *member, uint64_t end_bits,
                               struct cf_placement *placement) {
  if (placement->offset_bits > member->offset_bits)
    return bytes_for(placement->offset_bits - member->offset_bits);
  if (is_bit_field(member))
    return VIOLATION_BYTES;
  placement->padding_before_bytes = (uint32_t)(cf_member_start(member) - bytes_for(end_bits));
  placement->offset_bits = member->offset_bits;
  return 0;
}

static uint64_t present_data_end(const struct cf_struct *record) {
  uint32_t count = record->member_count;
  while (count > 1 && (record->members[count - 1].flags & CF_MEMBER_EMPTY))
    count--;
  return cf_member_end(&record->members[count - 1]);
}

static uint64_t place_end(const struct cf_constraints *constraints, uint64_t end_bytes,
                          struct cf_suggestion *layout) {
  const struct cf_struct *record = constraints->record;
  uint64_t align_mask = record->align_bytes - 1;
  uint64_t limit = constraints->keeps_data_end ? present_data_end(record) : record->size_bytes;
  layout->align_bytes = record->align_bytes;
  layout->size_bytes = (end_bytes + align_mask) & ~align_mask;
  layout->padding_after_bytes = 0;
  if (end_bytes > limit)
    return end_bytes - limit;
  bool may_shrink = constraints->may_shrink && !constraints->keeps_size;
  if (constraints->keeps_data_end || (layout->size_bytes < limit && !may_shrink)) {
    layout->padding_after_bytes = (uint32_t)(limit - end_bytes);
    layout->size_bytes = record->size_bytes;
  }
  return 0;
}

uint64_t cf_place_first_groups(const struct cf_constraints *constraints, const uint32_t *order,
                               uint32_t count, struct cf_placement *placements,
                               uint64_t *data_end_bits) {
  const struct cf_member *members = constraints->record->members;
  struct cf_placement *placement = placements;
  uint64_t violation_bytes = 0;
  uint64_t end_bits = 0;
  const struct cf_member *previous = NULL;
  for (uint32_t position = 0; position < count; position++) {
    const struct cf_member_group *group = &constraints->groups[order[position]];
    /* Joined runs of bit-fields would be one memory location, which two threads may not write. */
    if (previous && is_bit_field(previous) && is_bit_field(&members[group->first_member]) &&
        (position == 0 || order[position - 1] + 1 != order[position]))
      violation_bytes += VIOLATION_BYTES;
    for (uint32_t index = group->first_member; index < group->end_member; index++, placement++) {
      const struct cf_member *member = &members[index];
      *placement = (struct cf_placement){index, 0, cf_member_offset_bits(member, end_bits)};
      uint8_t rules = constraints->rules[index];
      if ((rules & KEEPS_OFFSET) && placement->offset_bits != member->offset_bits)
        violation_bytes += restore_offset(member, end_bits, placement);
      if ((rules & KEEPS_DISTANCE) && placement->offset_bits - placement[-1].offset_bits !=
                                          member->offset_bits - member[-1].offset_bits)
        violation_bytes += VIOLATION_BYTES;
      end_bits = cf_end_bits_after(member, placement->offset_bits, end_bits);
      previous = member->flags & CF_MEMBER_EMPTY ? previous : member;
    }
  }
  *data_end_bits = end_bits;
  return violation_bytes;
}

uint64_t cf_place_groups(const struct cf_constraints *constraints, const uint32_t *order,
                         struct cf_suggestion *layout) {
  uint64_t end_bits = 0;
  uint64_t violation_bytes = cf_place_first_groups(constraints, order, constraints->group_count,
                                                   layout->placements, &end_bits);
  violation_bytes += place_end(constraints, bytes_for(end_bits), layout);
  if (constraints->keeps_size)
    violation_bytes += cf_layout_padding_bytes(constraints->record, layout);
  return violation_bytes;
}

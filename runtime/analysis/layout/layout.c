#include "analysis/layout/layout.h"

#include "support/numbers.h"

/* Far above real use, and low enough that no sum of offsets overflows. */
#define MAX_SIZE_BYTES (UINT64_C(1) << 40)
enum { MAX_MEMBERS = 1 << 16, MAX_ALIGN_BYTES = 1 << 24 };

static bool is_alignment(uint32_t bytes) {
  return bytes <= MAX_ALIGN_BYTES && cf_is_power_of_two(bytes);
}

static uint64_t size_for_end(const struct cf_struct *record, uint64_t end_bits,
                             uint32_t align_bytes) {
  uint64_t end_bytes = (end_bits + 7) / 8;
  /* Only C allows an object without bytes. */
  return cf_round_up(end_bytes || !record->size_bytes ? end_bytes : 1, align_bytes);
}

bool cf_layout_is_predictable(const struct cf_struct *record) {
  if ((record->flags & (CF_STRUCT_UNION | CF_STRUCT_IRREGULAR)) ||
      record->size_bytes > MAX_SIZE_BYTES || record->member_count > MAX_MEMBERS ||
      !is_alignment(record->align_bytes))
    return false;
  uint64_t size_bits = record->size_bytes * 8;
  uint64_t end_bits = 0;
  for (uint32_t i = 0; i < record->member_count; i++) {
    const struct cf_member *member = &record->members[i];
    if (!is_alignment(member->align_bytes) || member->size_bits > size_bits ||
        member->offset_bits > size_bits ||
        member->offset_bits != cf_member_offset_bits(member, end_bits))
      return false;
    if ((member->flags & CF_MEMBER_EMPTY) && (member->offset_bits || member->size_bits))
      return false;
    if ((member->flags & CF_MEMBER_BASE) &&
        (member->offset_bits < end_bits || (i > 0 && !(member[-1].flags & CF_MEMBER_BASE))))
      return false;
    end_bits = cf_end_bits_after(member, member->offset_bits, end_bits);
  }
  return size_for_end(record, end_bits, record->align_bytes) == record->size_bytes;
}

bool cf_layout_is_advisable(const struct cf_struct *record) {
  return !(record->flags & CF_STRUCT_SYSTEM) && record->member_count > 1 && record->size_bytes &&
         cf_layout_is_predictable(record);
}

struct cf_suggestion *cf_layout_present(struct cf_arena *arena, const struct cf_struct *record) {
  struct cf_suggestion *layout = CF_NEW(arena, struct cf_suggestion, 1);
  layout->placements = CF_NEW(arena, struct cf_placement, record->member_count);
  for (uint32_t i = 0; i < record->member_count; i++)
    layout->placements[i] =
        (struct cf_placement){.member = i, .offset_bits = record->members[i].offset_bits};
  layout->size_bytes = record->size_bytes;
  layout->align_bytes = record->align_bytes;
  return layout;
}

struct cf_suggestion *cf_layout_copy(struct cf_arena *arena, const struct cf_struct *record,
                                     const struct cf_suggestion *layout) {
  struct cf_suggestion *copy = CF_NEW(arena, struct cf_suggestion, 1);
  *copy = *layout;
  copy->placements = CF_NEW(arena, struct cf_placement, record->member_count);
  memcpy(copy->placements, layout->placements, record->member_count * sizeof *copy->placements);
  return copy;
}

uint64_t cf_next_line_offset(const struct cf_struct *record, uint64_t end_bytes,
                             uint32_t line_bytes) {
  uint64_t align_bytes = CF_MIN(record->align_bytes, line_bytes);
  return (CF_MAX(end_bytes, 1) - 1) / align_bytes * align_bytes + line_bytes;
}

static uint64_t after_padding(uint64_t end_bits, uint32_t padding_bytes) {
  return padding_bytes ? cf_round_up(end_bits, 8) + (uint64_t)padding_bytes * 8 : end_bits;
}

void cf_layout_place(const struct cf_struct *record, struct cf_suggestion *layout) {
  uint64_t end_bits = 0;
  for (uint32_t i = 0; i < record->member_count; i++) {
    struct cf_placement *placement = &layout->placements[i];
    const struct cf_member *member = &record->members[placement->member];
    end_bits = after_padding(end_bits, placement->padding_before_bytes);
    placement->offset_bits = cf_member_offset_bits(member, end_bits);
    end_bits = cf_end_bits_after(member, placement->offset_bits, end_bits);
  }
  layout->align_bytes = CF_MAX(layout->align_bytes, record->align_bytes);
  layout->size_bytes = size_for_end(record, after_padding(end_bits, layout->padding_after_bytes),
                                    layout->align_bytes);
}

uint64_t cf_layout_padding_bytes(const struct cf_struct *record,
                                 const struct cf_suggestion *layout) {
  uint64_t padding_bytes = layout->padding_after_bytes;
  for (uint32_t i = 0; i < record->member_count; i++)
    padding_bytes += layout->placements[i].padding_before_bytes;
  return padding_bytes;
}

/* A layout under test, with each member's position in it. */
struct checked_layout {
  const struct cf_struct *record;
  const struct cf_suggestion *layout;
  const uint32_t *positions;
};

static uint64_t shift_bits(const struct checked_layout *checked, uint32_t member) {
  return checked->layout->placements[checked->positions[member]].offset_bits -
         checked->record->members[member].offset_bits;
}

static bool keeps_prefix(const struct checked_layout *checked, uint32_t last) {
  for (uint32_t member = 0; member <= last; member++)
    if (checked->positions[member] != member || shift_bits(checked, member))
      return false;
  return last + 1 < checked->record->member_count ||
         checked->layout->size_bytes == checked->record->size_bytes;
}

static bool keeps_block(const struct checked_layout *checked, uint32_t first, uint32_t last) {
  for (uint32_t member = first + 1; member <= last; member++)
    if (checked->positions[member] != checked->positions[member - 1] + 1 ||
        shift_bits(checked, member) != shift_bits(checked, first))
      return false;
  return true;
}

static bool keeps_barrier(const struct checked_layout *checked, uint32_t barrier) {
  for (uint32_t member = 0; member < barrier; member++)
    if (checked->positions[member] >= barrier)
      return false;
  return checked->positions[barrier] == barrier && !shift_bits(checked, barrier);
}

static bool honours_pin(const struct checked_layout *checked, const struct cf_pin *pin) {
  uint32_t count = checked->record->member_count;
  if (pin->first >= count || pin->last >= count)
    return false;
  switch (pin->kind) {
  case CF_PIN_PREFIX:
    return keeps_prefix(checked, pin->last);
  case CF_PIN_BLOCK:
    return keeps_block(checked, pin->first, pin->last);
  case CF_PIN_ORDER:
    return checked->positions[pin->first] <= checked->positions[pin->last];
  case CF_PIN_LAST:
    return checked->positions[pin->last] >= pin->last && !shift_bits(checked, pin->last);
  case CF_PIN_BARRIER:
    return keeps_barrier(checked, pin->first);
  case CF_PIN_SIZE:
    return checked->layout->size_bytes == checked->record->size_bytes &&
           !cf_layout_padding_bytes(checked->record, checked->layout);
  default:
    return false;
  }
}

bool *cf_layout_broken_pins(struct cf_arena *arena, const struct cf_struct *record,
                            const struct cf_suggestion *layout) {
  uint32_t *positions = CF_NEW(arena, uint32_t, record->member_count);
  for (uint32_t i = 0; i < record->member_count; i++)
    positions[layout->placements[i].member] = i;
  struct checked_layout checked = {record, layout, positions};
  bool *is_broken = CF_NEW(arena, bool, record->pin_count);
  for (uint32_t i = 0; i < record->pin_count; i++)
    is_broken[i] = !honours_pin(&checked, &record->pins[i]);
  return is_broken;
}

bool cf_layout_honours_pins(struct cf_arena *arena, const struct cf_struct *record,
                            const struct cf_suggestion *layout) {
  for (uint32_t i = 0; i < record->member_count; i++) {
    uint32_t member = layout->placements[i].member;
    if (member != i && (record->members[member].flags & (CF_MEMBER_BASE | CF_MEMBER_FLEXIBLE)))
      return false;
  }
  const bool *is_broken = cf_layout_broken_pins(arena, record, layout);
  for (uint32_t i = 0; i < record->pin_count; i++)
    if (is_broken[i])
      return false;
  return true;
}

#include "analysis/layout/constraints.h"

#include "analysis/layout/layout.h"
#include "support/numbers.h"
#include "support/sort.h"

enum duty {
  KEEPS_OFFSET = 1 << 0,   /* and nothing crosses it */
  KEEPS_DISTANCE = 1 << 1, /* to the member before it */
  FOLLOWS = 1 << 2,        /* comes straight after the member before it */
};

/* What a broken rule counts as, where it has no size. */
enum { BREACH_BYTES = 8 };

static bool is_bit_field(const struct cf_member *member) {
  return member->flags & CF_MEMBER_BIT_FIELD;
}

/* An array without elements in mid-struct marks a place among its neighbours. */
static bool stays_by_nature(const struct cf_member *member) {
  return (member->flags & (CF_MEMBER_BASE | CF_MEMBER_FLEXIBLE)) ||
         ((member->flags & CF_MEMBER_ARRAY) && !member->size_bits);
}

static void add_pin_duties(struct cf_arena *arena, struct cf_moves *moves) {
  const struct cf_struct *record = moves->record;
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
      moves->duties[pin->last] |= KEEPS_OFFSET;
    else if (pin->kind == CF_PIN_BARRIER)
      moves->duties[pin->first] |= KEEPS_OFFSET;
  }
  for (uint32_t member = 0, block_last = 0; member < record->member_count; member++) {
    if (member < prefix_end)
      moves->duties[member] |= KEEPS_OFFSET;
    if (member > 0 && member <= block_last)
      moves->duties[member] |= KEEPS_DISTANCE | FOLLOWS;
    block_last = CF_MAX(block_last, block_lasts[member]);
  }
}

static void add_duties(struct cf_arena *arena, struct cf_moves *moves) {
  const struct cf_struct *record = moves->record;
  add_pin_duties(arena, moves);
  for (uint32_t i = record->member_count; i--;) {
    if (stays_by_nature(&record->members[i]))
      moves->duties[i] |= KEEPS_OFFSET;
    if (i > 0 && is_bit_field(&record->members[i]) && is_bit_field(&record->members[i - 1]))
      moves->duties[i] |= FOLLOWS;
    if ((moves->duties[i] & KEEPS_OFFSET) && (moves->duties[i] & FOLLOWS))
      moves->duties[i - 1] |= KEEPS_OFFSET;
  }
}

static void add_movers(struct cf_arena *arena, struct cf_moves *moves) {
  const struct cf_struct *record = moves->record;
  moves->movers = CF_NEW(arena, struct cf_mover, record->member_count);
  for (uint32_t i = 0; i < record->member_count; i++) {
    if (!(moves->duties[i] & FOLLOWS))
      moves->movers[moves->mover_count++].first_member = i;
    struct cf_mover *mover = &moves->movers[moves->mover_count - 1];
    mover->end_member = i + 1;
    mover->align_bytes = CF_MAX(mover->align_bytes, record->members[i].align_bytes);
  }
}

static bool is_fixed(const struct cf_moves *moves, uint32_t mover) {
  return moves->duties[moves->movers[mover].first_member] & KEEPS_OFFSET;
}

static void add_ranges(struct cf_moves *moves) {
  for (uint32_t first = 0, end; first < moves->mover_count; first = end) {
    end = first + 1;
    while (!is_fixed(moves, first) && end < moves->mover_count && !is_fixed(moves, end))
      end++;
    moves->can_move |= end - first > 1;
    for (uint32_t i = first; i < end; i++) {
      moves->movers[i].first_position = first;
      moves->movers[i].end_position = end;
    }
  }
}

static int compare_precedences(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cf_precedence *)right)->earlier,
                    ((const struct cf_precedence *)left)->earlier);
}

static void add_precedences(struct cf_arena *arena, struct cf_moves *moves) {
  const struct cf_struct *record = moves->record;
  uint32_t *mover_of = CF_NEW(arena, uint32_t, record->member_count);
  for (uint32_t i = 0; i < moves->mover_count; i++)
    for (uint32_t member = moves->movers[i].first_member; member < moves->movers[i].end_member;)
      mover_of[member++] = i;
  for (uint32_t i = 0; i < record->pin_count; i++) {
    const struct cf_pin *pin = &record->pins[i];
    if (pin->kind == CF_PIN_ORDER && pin->first < pin->last && pin->last < record->member_count &&
        mover_of[pin->first] != mover_of[pin->last])
      CF_APPEND(arena, moves->precedences, moves->precedence_count,
                (struct cf_precedence){mover_of[pin->first], mover_of[pin->last]});
  }
  cf_sort(arena, moves->precedences, moves->precedence_count, sizeof *moves->precedences,
          compare_precedences, NULL);
}

struct cf_moves cf_moves_new(struct cf_arena *arena, const struct cf_struct *record) {
  struct cf_moves moves = {.record = record,
                           .duties = CF_NEW(arena, uint8_t, record->member_count)};
  add_duties(arena, &moves);
  add_movers(arena, &moves);
  add_ranges(&moves);
  add_precedences(arena, &moves);
  return moves;
}

bool cf_member_is_held(const struct cf_moves *moves, uint32_t member) {
  return (moves->duties[member] & (KEEPS_OFFSET | KEEPS_DISTANCE)) ||
         (member + 1 < moves->record->member_count && (moves->duties[member + 1] & KEEPS_DISTANCE));
}

static uint64_t bytes_for(uint64_t bits) { return (bits + 7) / 8; }

/* Pads up to the member's present offset, or returns how far off it is. */
static uint64_t restore_offset(const struct cf_member *member, uint64_t end_bits,
                               struct cf_placement *placement) {
  if (placement->offset_bits > member->offset_bits)
    return bytes_for(placement->offset_bits - member->offset_bits);
  if (is_bit_field(member))
    return BREACH_BYTES;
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

static uint64_t place_end(const struct cf_moves *moves, uint64_t end_bytes,
                          struct cf_suggestion *layout) {
  const struct cf_struct *record = moves->record;
  uint64_t align_mask = record->align_bytes - 1;
  uint64_t limit = moves->keeps_data_end ? present_data_end(record) : record->size_bytes;
  layout->align_bytes = record->align_bytes;
  layout->size_bytes = (end_bytes + align_mask) & ~align_mask;
  layout->padding_after_bytes = 0;
  if (end_bytes > limit)
    return end_bytes - limit;
  if (moves->keeps_data_end || (layout->size_bytes < limit && !moves->may_shrink)) {
    layout->padding_after_bytes = (uint32_t)(limit - end_bytes);
    layout->size_bytes = record->size_bytes;
  }
  return 0;
}

uint64_t cf_moves_place(const struct cf_moves *moves, const uint32_t *order,
                        struct cf_suggestion *layout) {
  const struct cf_member *members = moves->record->members;
  struct cf_placement *placement = layout->placements;
  uint64_t breach = 0;
  uint64_t end_bits = 0;
  const struct cf_member *previous = NULL;
  for (uint32_t position = 0; position < moves->mover_count; position++) {
    const struct cf_mover *mover = &moves->movers[order[position]];
    /* Joined runs of bit-fields would be one memory location, which two threads may not write. */
    if (previous && is_bit_field(previous) && is_bit_field(&members[mover->first_member]) &&
        (position == 0 || order[position - 1] + 1 != order[position]))
      breach += BREACH_BYTES;
    for (uint32_t index = mover->first_member; index < mover->end_member; index++, placement++) {
      const struct cf_member *member = &members[index];
      *placement = (struct cf_placement){index, 0, cf_member_offset_bits(member, end_bits)};
      uint8_t duties = moves->duties[index];
      if ((duties & KEEPS_OFFSET) && placement->offset_bits != member->offset_bits)
        breach += restore_offset(member, end_bits, placement);
      if ((duties & KEEPS_DISTANCE) && placement->offset_bits - placement[-1].offset_bits !=
                                           member->offset_bits - member[-1].offset_bits)
        breach += BREACH_BYTES;
      end_bits = cf_end_bits_after(member, placement->offset_bits, end_bits);
      previous = member->flags & CF_MEMBER_EMPTY ? previous : member;
    }
  }
  return breach + place_end(moves, bytes_for(end_bits), layout);
}

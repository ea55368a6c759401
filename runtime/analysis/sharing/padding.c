#include "analysis/sharing/padding.h"

#include "analysis/layout/layout.h"
#include "support/numbers.h"
#include "support/sort.h"

/* The members that one member must stay away from. */
struct conflicting {
  uint32_t *members;
  uint32_t count;
  uint64_t misses;
};

struct problem {
  struct cf_arena *arena;
  const struct cf_struct *record;
  const struct conflicting *conflicting; /* per member */
  uint32_t line_bytes;
};

static uint64_t end_bytes_at(const struct cf_member *member, uint64_t offset_bits) {
  return (offset_bits + member->size_bits + 7) / 8;
}

static struct cf_suggestion *place_if_allowed(const struct problem *problem,
                                              struct cf_suggestion *layout) {
  cf_layout_place(problem->record, layout);
  return cf_layout_honours_pins(problem->arena, problem->record, layout) ? layout : NULL;
}

/* Pads before each member until it is off the lines of the earlier members that it conflicts with.
 */
static struct cf_suggestion *pad(const struct problem *problem, struct cf_suggestion *layout) {
  const struct cf_struct *record = problem->record;
  uint64_t *earliest_bytes = CF_NEW(problem->arena, uint64_t, record->member_count);
  uint64_t end_bits = 0;
  for (uint32_t i = 0; i < record->member_count; i++) {
    struct cf_placement *placement = &layout->placements[i];
    const struct cf_member *member = &record->members[placement->member];
    uint64_t end_bytes = (end_bits + 7) / 8;
    uint64_t earliest = earliest_bytes[placement->member];
    if (placement->padding_before_bytes)
      end_bits = (end_bytes + placement->padding_before_bytes) * 8;
    if (cf_member_offset_bits(member, end_bits) < earliest * 8) {
      if (member->flags & CF_MEMBER_BASE)
        return NULL;
      placement->padding_before_bytes = (uint32_t)(CF_MAX(earliest, end_bytes + 1) - end_bytes);
      end_bits = (end_bytes + placement->padding_before_bytes) * 8;
    }
    uint64_t offset_bits = cf_member_offset_bits(member, end_bits);
    end_bits = CF_MAX(end_bits, offset_bits + member->size_bits);
    const struct conflicting *conflicting = &problem->conflicting[placement->member];
    for (uint32_t j = 0; j < conflicting->count; j++)
      earliest_bytes[conflicting->members[j]] =
          cf_next_line_offset(record, end_bytes_at(member, offset_bits), problem->line_bytes);
  }
  return place_if_allowed(problem, layout);
}

static int by_falling_misses(const void *left, const void *right, const void *context) {
  const struct conflicting *conflicting = context;
  return CF_COMPARE(conflicting[((const struct cf_placement *)right)->member].misses,
                    conflicting[((const struct cf_placement *)left)->member].misses);
}

/* Gives each member with conflicts the first group, from 1, that holds none that it conflicts with.
 * The costliest choose first, so that each thread's lesser members join its main one. */
static uint32_t *choose_groups(const struct problem *problem, const struct cf_suggestion *start,
                               uint32_t *group_count) {
  uint32_t count = problem->record->member_count;
  struct cf_placement *order = cf_layout_copy(problem->arena, problem->record, start)->placements;
  cf_sort(problem->arena, order, count, sizeof *order, by_falling_misses, problem->conflicting);
  uint32_t *groups = CF_NEW(problem->arena, uint32_t, count);
  uint32_t *ruled_out_for = CF_NEW(problem->arena, uint32_t, count + 1);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t member = order[i].member;
    const struct conflicting *conflicting = &problem->conflicting[member];
    for (uint32_t j = 0; j < conflicting->count; j++)
      ruled_out_for[groups[conflicting->members[j]]] = i + 1;
    if (!conflicting->count)
      continue;
    for (groups[member] = 1; ruled_out_for[groups[member]] == i + 1;)
      groups[member]++;
    *group_count = CF_MAX(*group_count, groups[member]);
  }
  return groups;
}

/* Puts the groups one after another. Members without conflicts keep their order, and those that do
 * not come first fill the gaps between the groups. */
static struct cf_suggestion *regroup(const struct problem *problem,
                                     const struct cf_suggestion *start) {
  const struct cf_struct *record = problem->record;
  uint32_t count = record->member_count;
  uint32_t group_count = 0;
  uint32_t placed = 0;
  uint32_t next_free = 0;
  const uint32_t *groups = choose_groups(problem, start, &group_count);
  struct cf_suggestion *layout = cf_layout_copy(problem->arena, problem->record, start);
  layout->padding_after_bytes = 0;
  for (; next_free < count && !groups[start->placements[next_free].member]; next_free++)
    placed++;
  for (uint32_t group = 1; group <= group_count; group++) {
    for (uint32_t i = 0; i < count; i++)
      if (groups[start->placements[i].member] == group)
        layout->placements[placed++] = (struct cf_placement){.member = start->placements[i].member};
    for (uint64_t filled_bits = 0;
         next_free < count && (group == group_count || filled_bits < problem->line_bytes * 8ULL);
         next_free++) {
      uint32_t member = start->placements[next_free].member;
      if (groups[member])
        continue;
      if (group < group_count && (record->members[member].flags & CF_MEMBER_FLEXIBLE))
        break;
      layout->placements[placed++] = (struct cf_placement){.member = member};
      filled_bits += record->members[member].size_bits;
    }
  }
  return layout;
}

static bool has_bit_fields(const struct cf_struct *record) {
  for (uint32_t i = 0; i < record->member_count; i++)
    if (record->members[i].flags & CF_MEMBER_BIT_FIELD)
      return true;
  return false;
}

/* Members that the samples saw apart may still meet at another start of the object. Padding them
 * would cost bytes for no known gain. */
static bool needs_separating(const struct problem *problem, const struct cf_member_pair *pair) {
  const struct cf_member *first = &problem->record->members[pair->members[0]];
  const struct cf_member *second = &problem->record->members[pair->members[1]];
  return pair->misses ||
         cf_member_start(second) >=
             cf_next_line_offset(problem->record, cf_member_end(first), problem->line_bytes);
}

struct cf_suggestion *cf_separate_members(struct cf_arena *arena, const struct cf_struct *record,
                                          const struct cf_suggestion *start,
                                          const struct cf_member_pair *pairs, uint32_t pair_count,
                                          uint32_t line_bytes) {
  struct conflicting *conflicting = CF_NEW(arena, struct conflicting, record->member_count);
  struct problem problem = {arena, record, conflicting, line_bytes};
  for (const struct cf_member_pair *pair = pairs; pair < pairs + pair_count; pair++) {
    for (int side = 0; side < 2 && needs_separating(&problem, pair); side++) {
      struct conflicting *of_member = &conflicting[pair->members[side]];
      CF_APPEND(arena, of_member->members, of_member->count, pair->members[!side]);
      of_member->misses = cf_add_saturating(of_member->misses, pair->misses);
    }
  }
  struct cf_suggestion *padded = pad(&problem, cf_layout_copy(arena, record, start));
  /* Moving single bit-fields would change which of them share a memory location. */
  struct cf_suggestion *regrouped =
      has_bit_fields(record) ? NULL : pad(&problem, regroup(&problem, start));
  return regrouped && (!padded || regrouped->size_bytes < padded->size_bytes) ? regrouped : padded;
}

struct cf_suggestion *cf_separate_objects(struct cf_arena *arena, const struct cf_struct *record,
                                          const struct cf_suggestion *start, const bool *is_shared,
                                          bool is_array, uint32_t line_bytes) {
  struct problem problem = {.arena = arena, .record = record, .line_bytes = line_bytes};
  uint64_t first_shared_bytes = UINT64_MAX;
  uint64_t shared_end_bytes = 0;
  uint64_t end_bytes = 0;
  for (uint32_t i = 0; i < record->member_count; i++) {
    const struct cf_placement *placement = &start->placements[i];
    const struct cf_member *member = &record->members[placement->member];
    if (member->flags & CF_MEMBER_FLEXIBLE)
      return NULL;
    end_bytes = CF_MAX(end_bytes, end_bytes_at(member, placement->offset_bits));
    if (is_shared[placement->member]) {
      first_shared_bytes = CF_MIN(first_shared_bytes, placement->offset_bits / 8);
      shared_end_bytes = end_bytes;
    }
  }
  uint64_t size_bytes = cf_next_line_offset(record, shared_end_bytes, line_bytes);
  if (is_array)
    size_bytes -= CF_MIN(first_shared_bytes, size_bytes);
  struct cf_suggestion *layout = cf_layout_copy(arena, record, start);
  if (size_bytes > layout->size_bytes)
    layout->padding_after_bytes = (uint32_t)(size_bytes - end_bytes);
  return place_if_allowed(&problem, layout);
}

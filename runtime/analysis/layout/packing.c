#include "analysis/layout/packing.h"

#include "analysis/layout/layout.h"
#include "analysis/layout/thresholds.h"
#include "support/numbers.h"
#include "support/sort.h"

#define UNUSABLE UINT64_MAX

struct packer {
  const struct cf_constraints *constraints;
  const bool *is_hot;
  uint32_t count, first_movable, align_bytes;
  struct cf_placement *placements; /* scratch, per member */
  uint32_t *positions;             /* scratch, per group */
};

struct cf_group_list cf_groups_of_layout(struct cf_arena *arena,
                                         const struct cf_constraints *constraints,
                                         const struct cf_suggestion *layout) {
  uint32_t member_count = constraints->record->member_count;
  uint32_t *groups_plus_one = CF_NEW(arena, uint32_t, member_count); /* by first member */
  for (uint32_t i = 0; i < constraints->group_count; i++)
    groups_plus_one[constraints->groups[i].first_member] = i + 1;
  struct cf_group_list list = {CF_NEW(arena, uint32_t, constraints->group_count), 0};
  for (uint32_t i = 0; i < member_count; i++)
    if (groups_plus_one[layout->placements[i].member])
      list.groups[list.count++] = groups_plus_one[layout->placements[i].member] - 1;
  return list;
}

static bool keeps_precedences(const struct packer *packer, const uint32_t *order) {
  const struct cf_constraints *constraints = packer->constraints;
  for (uint32_t i = 0; i < packer->count; i++)
    packer->positions[order[i]] = i + 1;
  for (uint32_t i = 0; i < constraints->precedence_count; i++) {
    uint32_t later = packer->positions[constraints->precedences[i].later];
    if (later && packer->positions[constraints->precedences[i].earlier] > later)
      return false;
  }
  return true;
}

static uint64_t size_of(const struct packer *packer, const uint32_t *order) {
  const struct cf_constraints *constraints = packer->constraints;
  uint64_t end_bits = 0;
  if (!keeps_precedences(packer, order) ||
      cf_place_first_groups(constraints, order, packer->count, packer->placements, &end_bits))
    return UNUSABLE;
  for (uint32_t i = 0; i < constraints->record->member_count; i++)
    if (packer->placements[i].padding_before_bytes)
      return UNUSABLE;
  return cf_round_up(CF_MAX((end_bits + 7) / 8, 1), packer->align_bytes);
}

static uint64_t start_of(const struct cf_constraints *constraints, uint32_t group,
                         uint64_t end_bits) {
  return cf_member_offset_bits(
      &constraints->record->members[constraints->groups[group].first_member], end_bits);
}

static uint64_t end_of(const struct cf_constraints *constraints, uint32_t group,
                       uint64_t end_bits) {
  const struct cf_member_group *members = &constraints->groups[group];
  for (uint32_t i = members->first_member; i < members->end_member; i++) {
    const struct cf_member *member = &constraints->record->members[i];
    end_bits = cf_end_bits_after(member, cf_member_offset_bits(member, end_bits), end_bits);
  }
  return end_bits;
}

static bool is_hot_group(const struct packer *packer, uint32_t group) {
  const struct cf_member_group *members = &packer->constraints->groups[group];
  for (uint32_t i = members->first_member; packer->is_hot && i < members->end_member; i++)
    if (packer->is_hot[i])
      return true;
  return false;
}

static void move(uint32_t *order, uint32_t from, uint32_t to) {
  uint32_t group = order[from];
  if (from < to)
    memmove(order + from, order + from + 1, (to - from) * sizeof *order);
  else
    memmove(order + to + 1, order + to, (from - to) * sizeof *order);
  order[to] = group;
}

/* The position of the later group that best fills the hole before `position`; else `position`. */
static uint32_t find_filler(const struct packer *packer, uint32_t *order, uint32_t position,
                            uint64_t end_bits) {
  const struct cf_constraints *constraints = packer->constraints;
  uint64_t hole_end_bits = start_of(constraints, order[position], end_bits);
  bool is_hot_hole = position && is_hot_group(packer, order[position - 1]);
  uint32_t best = position;
  uint64_t best_merit = 0;
  for (uint32_t later = position + 1; hole_end_bits > end_bits && later < packer->count; later++) {
    uint64_t filled_end_bits = end_of(constraints, order[later], end_bits);
    uint64_t filled_bits = filled_end_bits - start_of(constraints, order[later], end_bits);
    if (filled_end_bits > hole_end_bits || filled_end_bits <= end_bits || !filled_bits)
      continue;
    bool suits = is_hot_hole || !is_hot_group(packer, order[later]);
    uint64_t merit = filled_bits + (suits ? hole_end_bits - end_bits : 0);
    if (merit <= best_merit)
      continue;
    move(order, later, position);
    if (size_of(packer, order) != UNUSABLE) {
      best = later;
      best_merit = merit;
    }
    move(order, position, later);
  }
  return best;
}

static void fill_holes(const struct packer *packer, uint32_t *order) {
  uint64_t end_bits = 0;
  for (uint32_t position = 0; position < packer->count; position++) {
    if (position >= packer->first_movable)
      move(order, find_filler(packer, order, position, end_bits), position);
    end_bits = end_of(packer->constraints, order[position], end_bits);
  }
}

static int by_falling_alignment(const void *left, const void *right, const void *context) {
  const struct cf_member_group *groups = context;
  return CF_COMPARE(groups[*(const uint32_t *)right].align_bytes,
                    groups[*(const uint32_t *)left].align_bytes);
}

static uint32_t position_of(const uint32_t *order, uint32_t group) {
  uint32_t position = 0;
  while (order[position] != group)
    position++;
  return position;
}

/* Puts each group back after the one that it followed in `start`, where that costs no bytes. */
static void undo_needless_moves(const struct packer *packer, uint32_t *order,
                                const uint32_t *start) {
  uint64_t size_bytes = size_of(packer, order);
  for (uint32_t i = packer->first_movable; i < packer->count; i++) {
    uint32_t from = position_of(order, start[i]);
    uint32_t to = i ? position_of(order, start[i - 1]) + 1 : 0;
    to -= to > from;
    move(order, from, to);
    if (to != from && size_of(packer, order) > size_bytes)
      move(order, to, from);
  }
}

static uint32_t *copy_of(struct cf_arena *arena, struct cf_group_list list) {
  return memcpy(CF_NEW(arena, uint32_t, list.count), list.groups, list.count * sizeof *list.groups);
}

uint64_t cf_close_holes(struct cf_arena *arena, const struct cf_constraints *constraints,
                        struct cf_group_list list, const bool *is_hot, uint32_t align_bytes) {
  struct packer packer = {
      .constraints = constraints,
      .is_hot = is_hot,
      .count = list.count,
      .align_bytes = align_bytes,
      .placements = CF_NEW(arena, struct cf_placement, constraints->record->member_count),
      .positions = CF_NEW(arena, uint32_t, constraints->group_count),
  };
  for (uint32_t i = 0; i < list.count; i++)
    if (constraints->groups[list.groups[i]].end_position < constraints->group_count)
      packer.first_movable = i + 1;
  uint64_t size_bytes = size_of(&packer, list.groups);
  struct cf_group_list start = {copy_of(arena, list), list.count};
  /* Members too large for any hole may still leave fewer bytes if they stand side by side. */
  for (int is_sorted = 0; is_sorted <= 1 && list.count <= MAX_PACKED_GROUPS; is_sorted++) {
    uint32_t *order = copy_of(arena, start);
    if (is_sorted)
      cf_sort(arena, order + packer.first_movable, list.count - packer.first_movable, sizeof *order,
              by_falling_alignment, constraints->groups);
    fill_holes(&packer, order);
    if (size_of(&packer, order) >= size_bytes)
      continue;
    undo_needless_moves(&packer, order, start.groups);
    size_bytes = size_of(&packer, order);
    memcpy(list.groups, order, list.count * sizeof *order);
  }
  return size_bytes == UNUSABLE ? 0 : size_bytes;
}

uint64_t cf_least_size_bytes(const struct cf_struct *record) {
  uint64_t bits = 0;
  for (uint32_t i = 0; i < record->member_count; i++)
    bits += record->members[i].size_bits;
  return cf_round_up((bits + 7) / 8, record->align_bytes);
}

struct cf_suggestion *cf_tighter_layout(struct cf_arena *arena, const struct cf_struct *record,
                                        const struct cf_suggestion *start, const bool *is_hot) {
  if (cf_least_size_bytes(record) >= start->size_bytes)
    return NULL;
  struct cf_constraints constraints = cf_constraints_new(arena, record);
  constraints.may_shrink = true;
  struct cf_group_list list = cf_groups_of_layout(arena, &constraints, start);
  uint64_t size_bytes = cf_close_holes(arena, &constraints, list, is_hot, record->align_bytes);
  if (!size_bytes || size_bytes >= start->size_bytes)
    return NULL;
  struct cf_suggestion *layout = cf_layout_present(arena, record);
  bool is_usable = !cf_place_groups(&constraints, list.groups, layout);
  cf_layout_place(record, layout);
  return is_usable && layout->size_bytes == size_bytes &&
                 cf_layout_honours_pins(arena, record, layout)
             ? layout
             : NULL;
}

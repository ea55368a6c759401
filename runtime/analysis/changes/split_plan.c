#include "analysis/changes/split_plan.h"

#include "analysis/changes/thresholds.h"
#include "analysis/layout/layout.h"
#include "analysis/layout/packing.h"
#include "analysis/result/pins.h"
#include "support/numbers.h"

/* One of the two structs. */
struct part {
  struct cf_group_list list;
  uint32_t *members;
  uint32_t member_count, align_bytes;
  uint64_t size_bytes;
};

/* What stands before a member that keeps its offset has to stay too. */
static bool must_stay(const struct cf_constraints *constraints,
                      const struct cf_member_group *group) {
  const struct cf_member *first = &constraints->record->members[group->first_member];
  bool stays = group->end_position < constraints->group_count ||
               group->align_bytes > MAX_COLD_ALIGN_BYTES ||
               (first->flags & (CF_MEMBER_EMPTY | CF_MEMBER_UNNAMED));
  for (uint32_t i = group->first_member; i < group->end_member; i++)
    stays |= cf_member_is_held(constraints, i);
  return stays;
}

static bool *choose_hot_groups(struct cf_arena *arena, const struct cf_constraints *constraints,
                               const bool *is_busy) {
  bool *is_hot = CF_NEW(arena, bool, constraints->group_count);
  for (uint32_t i = 0; i < constraints->group_count; i++) {
    const struct cf_member_group *group = &constraints->groups[i];
    is_hot[i] = must_stay(constraints, group);
    for (uint32_t member = group->first_member; member < group->end_member; member++)
      is_hot[i] |= is_busy[member];
  }
  /* The cold part is initialised where its pointer stands, after all the hot members. */
  for (uint32_t i = 0; i < constraints->precedence_count; i++)
    is_hot[constraints->precedences[i].earlier] |= is_hot[constraints->precedences[i].later];
  return is_hot;
}

static struct part make_part(struct cf_arena *arena, const struct cf_constraints *constraints,
                             struct cf_group_list all, const bool *is_hot, bool takes_hot) {
  struct part part = {.list.groups = CF_NEW(arena, uint32_t, all.count),
                      .align_bytes = takes_hot ? CF_POINTER_BYTES : 1};
  for (uint32_t i = 0; i < all.count; i++)
    if (is_hot[all.groups[i]] == takes_hot) {
      part.list.groups[part.list.count++] = all.groups[i];
      part.align_bytes = CF_MAX(part.align_bytes, constraints->groups[all.groups[i]].align_bytes);
    }
  part.size_bytes = cf_close_holes(arena, constraints, part.list, NULL,
                                   takes_hot ? CF_POINTER_BYTES : part.align_bytes);
  for (uint32_t i = 0; i < part.list.count; i++) {
    const struct cf_member_group *group = &constraints->groups[part.list.groups[i]];
    for (uint32_t member = group->first_member; member < group->end_member; member++)
      CF_APPEND(arena, part.members, part.member_count, member);
  }
  return part;
}

/* A check apart from the constraints, as if the cold members followed the hot in one struct. */
static bool honours_pins(struct cf_arena *arena, const struct cf_struct *record,
                         const struct cf_split *split) {
  struct cf_suggestion layout = {.placements = split->placements,
                                 .size_bytes = split->plan.hot_bytes};
  return cf_layout_honours_pins(arena, record, &layout);
}

static bool has_idle_member(const struct cf_struct *record, const bool *is_busy) {
  for (uint32_t i = 0; i < record->field_count; i++)
    if (!is_busy[record->fields[i].member])
      return true;
  return false;
}

/* In an element of an array, a trailing array has no room to run past the struct's end. It may move
 * out then, but stays last, so that any other object can still have its room after the cold part.
 */
static const struct cf_struct *with_movable_end(struct cf_arena *arena,
                                                const struct cf_struct *record) {
  struct cf_struct *copy = CF_NEW(arena, struct cf_struct, 1);
  *copy = *record;
  copy->pins = NULL;
  copy->pin_count = 0;
  uint32_t last = record->member_count - 1;
  struct cf_pin stays_last = {0};
  for (const struct cf_pin *pin = record->pins; pin && pin < record->pins + record->pin_count;
       pin++)
    if (pin->kind == CF_PIN_LAST && pin->last == last && cf_pin_is_liftable(pin))
      stays_last = (struct cf_pin){.kind = CF_PIN_ORDER, .last = last};
    else
      CF_APPEND(arena, copy->pins, copy->pin_count, *pin);
  for (; stays_last.first < stays_last.last; stays_last.first++)
    CF_APPEND(arena, copy->pins, copy->pin_count, stays_last);
  return copy;
}

enum cf_obstacle cf_plan_split(struct cf_arena *arena, const struct cf_struct_analysis *entry,
                               bool are_adjacent, const bool *is_busy, struct cf_split *split) {
  const struct cf_struct *record =
      are_adjacent ? with_movable_end(arena, entry->record) : entry->record;
  if (!has_idle_member(record, is_busy))
    return CF_OBSTACLE_NO_COLD_FIELDS;
  struct cf_constraints constraints = cf_constraints_new(arena, record);
  const bool *is_hot = choose_hot_groups(arena, &constraints, is_busy);
  struct cf_group_list all =
      cf_groups_of_layout(arena, &constraints,
                          entry->suggestion ? entry->suggestion : cf_layout_present(arena, record));
  struct part hot = make_part(arena, &constraints, all, is_hot, true);
  struct part cold = make_part(arena, &constraints, all, is_hot, false);
  if (!hot.member_count || !cold.member_count || !hot.size_bytes || !cold.size_bytes)
    return record->pin_count ? CF_OBSTACLE_PINNED : CF_OBSTACLE_NO_COLD_FIELDS;

  uint32_t align_bytes = CF_MAX(hot.align_bytes, record->align_bytes);
  *split = (struct cf_split){
      .plan = {.hot_members = hot.members,
               .cold_members = cold.members,
               .hot_member_count = hot.member_count,
               .cold_member_count = cold.member_count,
               .hot_bytes = cf_round_up(hot.size_bytes + CF_POINTER_BYTES, align_bytes),
               .cold_bytes = cold.size_bytes},
      .placements = CF_NEW(arena, struct cf_placement, record->member_count),
      .pointer_offset_bytes = (uint32_t)hot.size_bytes};
  if (split->plan.hot_bytes >= record->size_bytes)
    return CF_OBSTACLE_NO_COLD_FIELDS;
  uint64_t end_bits = 0;
  cf_place_first_groups(&constraints, hot.list.groups, hot.list.count, split->placements,
                        &end_bits);
  for (uint32_t i = 0; i < cold.member_count; i++)
    split->placements[hot.member_count + i] =
        (struct cf_placement){.member = cold.members[i], .offset_bits = CF_MOVED_OUT};
  return honours_pins(arena, record, split) ? CF_OBSTACLE_NONE : CF_OBSTACLE_PINNED;
}

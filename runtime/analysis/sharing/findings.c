#include "analysis/sharing/findings.h"

#include "analysis/layout/layout.h"
#include "analysis/layout/resizing.h"
#include "analysis/result/pins.h"
#include "analysis/sharing/padding.h"
#include "analysis/sharing/thresholds.h"
#include "analysis/trace/stacks.h"
#include "profile/census.h"
#include "support/numbers.h"

/* The conflicts of one struct, or those of none. */
struct conflict_list {
  const struct cf_conflict **conflicts;
  uint32_t count;
};

struct builder {
  struct cf_arena *arena;
  const struct cf_sharing *sharing;
  const struct cf_profile *profile;
  const struct cf_nesting *nestings;
  uint32_t struct_index; /* or CF_NONE */
  struct conflict_list list;
};

/* Two structs that disturb each other take half each. */
static uint64_t misses_of(const struct cf_conflict *conflict) {
  bool is_split = conflict->structs[0] != conflict->structs[1] && conflict->structs[0] != CF_NONE &&
                  conflict->structs[1] != CF_NONE;
  return cf_whole_misses(is_split ? conflict->misses / 2 : conflict->misses);
}

static void add_field_once(struct cf_arena *arena, uint32_t **fields, uint32_t *count,
                           uint32_t field) {
  uint32_t at = 0;
  while (at < *count && (*fields)[at] < field)
    at++;
  if (at < *count && (*fields)[at] == field)
    return;
  CF_APPEND(arena, *fields, *count, field);
  memmove(*fields + at + 1, *fields + at, (*count - 1 - at) * sizeof **fields);
  (*fields)[at] = field;
}

static struct cf_finding open_finding(const struct builder *builder,
                                      const struct cf_conflict *conflict) {
  struct cf_finding finding = {
      .kind = CF_FINDING_FALSE_SHARING, .stack = CF_NONE, .scope = conflict->scope};
  /* A side that writes comes first, and of two the one at the lower address. */
  uint32_t first = conflict->sides[1].writes ? conflict->lower_side : 0;
  for (uint32_t i = 0; i < 2; i++) {
    struct cf_sharing_side *side = &finding.sides[i];
    *side = conflict->sides[i ^ first];
    side->stack = cf_stack_of_site(builder->profile, side->site, side->process, side->thread);
  }
  return finding;
}

static void add_findings(const struct builder *builder, struct cf_finding **findings,
                         uint32_t *finding_count) {
  struct cf_map finding_of_identity = {0};
  for (uint32_t i = 0; i < builder->list.count; i++) {
    const struct cf_conflict *conflict = builder->list.conflicts[i];
    uint64_t keys[2];
    for (int side = 0; side < 2; side++)
      keys[side] = conflict->identities[side] + (conflict->scope == CF_SHARING_ONE_OBJECT);
    uint32_t index = CF_MIN(cf_map_find(&finding_of_identity, keys[0]),
                            cf_map_find(&finding_of_identity, keys[1]));
    if (index == CF_MAP_ABSENT) {
      index = *finding_count;
      CF_APPEND(builder->arena, *findings, *finding_count, open_finding(builder, conflict));
    }
    struct cf_finding *finding = &(*findings)[index];
    finding->avoidable_misses = cf_add_saturating(finding->avoidable_misses, misses_of(conflict));
    /* Elements that are not next to each other look like separate objects. */
    if (conflict->scope == CF_SHARING_ARRAY_NEIGHBOURS)
      finding->scope = conflict->scope;
    for (int side = 0; side < 2; side++) {
      *cf_map_entry(builder->arena, &finding_of_identity, keys[side]) = index;
      if (builder->struct_index != CF_NONE &&
          conflict->sides[side].struct_index == builder->struct_index)
        add_field_once(builder->arena, &finding->fields, &finding->field_count,
                       conflict->sides[side].field);
    }
  }
}

static void adopt(struct cf_struct_analysis *result, struct cf_suggestion *layout,
                  uint64_t saved_misses) {
  if (!result->suggestion) {
    layout->has_misses = true;
    layout->misses_before = layout->misses_after = result->misses;
  }
  layout->misses_before = cf_add_saturating(layout->misses_before, saved_misses);
  result->suggestion = layout;
}

static const struct cf_suggestion *layout_so_far(const struct builder *builder,
                                                 const struct cf_struct_analysis *result) {
  return result->suggestion ? result->suggestion
                            : cf_layout_present(builder->arena, result->record);
}

/* Padding spreads the objects over more lines, so their ordinary misses may grow with it. */
static bool padding_pays(const struct cf_struct_analysis *result,
                         const struct cf_suggestion *layout, uint64_t saved_misses) {
  double growth = (double)layout->size_bytes / (double)result->record->size_bytes - 1;
  return (double)saved_misses * SHARING_MISS_WEIGHT > (double)result->misses * growth;
}

static bool suits_holders(const struct builder *builder, const struct cf_struct *record,
                          const struct cf_suggestion *layout) {
  return layout->size_bytes == record->size_bytes ||
         cf_resize(builder->arena, builder->profile, builder->nestings, builder->struct_index,
                   layout->size_bytes)
             .is_allowed;
}

static void separate_members(const struct builder *builder, struct cf_struct_analysis *result) {
  uint32_t pair_count;
  const struct cf_member_pair *pairs =
      cf_sharing_pairs(builder->sharing, builder->struct_index, &pair_count);
  uint64_t misses = 0;
  for (uint32_t i = 0; i < pair_count; i++)
    misses = cf_add_saturating(misses, pairs[i].misses);
  if (!misses)
    return;
  struct cf_suggestion *layout =
      cf_separate_members(builder->arena, result->record, layout_so_far(builder, result), pairs,
                          pair_count, builder->sharing->line_bytes);
  if (layout && padding_pays(result, layout, misses) &&
      suits_holders(builder, result->record, layout))
    adopt(result, layout, misses);
}

/* Padding at an object's end separates it from what lies above it. */
static void separate_objects(const struct builder *builder, struct cf_struct_analysis *result) {
  bool *is_shared = CF_NEW(builder->arena, bool, result->record->member_count);
  bool is_array = true;
  uint64_t misses = 0;
  for (uint32_t i = 0; i < builder->list.count; i++) {
    const struct cf_conflict *conflict = builder->list.conflicts[i];
    if (conflict->scope == CF_SHARING_ONE_OBJECT ||
        conflict->members[conflict->lower_side] == CF_NONE ||
        conflict->structs[conflict->lower_side] != builder->struct_index)
      continue;
    misses = cf_add_saturating(misses, misses_of(conflict));
    is_array &= conflict->structs[0] == conflict->structs[1];
    for (int side = 0; side < 2; side++)
      if (conflict->structs[side] == builder->struct_index)
        is_shared[conflict->members[side]] = true;
  }
  if (!misses)
    return;
  /* An element's other busy members would meet the next element's once these no longer do. */
  for (uint32_t i = 0; i < result->record->field_count; i++) {
    const struct cf_field *field = &result->record->fields[i];
    is_shared[field->member] |= cf_field_count(field) >= result->count / USES_PER_BUSY_FIELD_USE;
  }
  const struct cf_suggestion *start = layout_so_far(builder, result);
  struct cf_suggestion *layout = cf_separate_objects(
      builder->arena, result->record, start, is_shared, is_array, builder->sharing->line_bytes);
  if (layout && (result->suggestion || layout->size_bytes > start->size_bytes) &&
      padding_pays(result, layout, misses) && suits_holders(builder, result->record, layout))
    adopt(result, layout, misses);
}

static uint64_t saving_of(const struct cf_suggestion *layout) {
  return layout ? layout->misses_before - layout->misses_after : 0;
}

static void separate(const struct builder *builder, struct cf_struct_analysis *result) {
  separate_members(builder, result);
  separate_objects(builder, result);
}

/* Also works out the padding that the struct could have if its pins were set aside. */
static void separate_with_and_without_pins(const struct builder *builder,
                                           struct cf_struct_analysis *result) {
  struct cf_struct_analysis unpinned = *result;
  unpinned.record = cf_without_liftable_pins(builder->arena, result->record);
  if (result->unpinned_layout)
    unpinned.suggestion = result->unpinned_layout;
  separate(builder, result);
  if (unpinned.record->pin_count == result->record->pin_count)
    return;
  separate(builder, &unpinned);
  if (!result->unpinned_layout)
    result->unpinned_kind = CF_FINDING_FALSE_SHARING;
  bool is_better = saving_of(unpinned.suggestion) > saving_of(result->suggestion) &&
                   !cf_layout_honours_pins(builder->arena, result->record, unpinned.suggestion);
  result->unpinned_layout = is_better ? unpinned.suggestion : NULL;
}

/* From the first length in its type: "long[16]", "long[16][3]" or "std::array<long, 16>". */
static uint64_t element_bytes_of(const struct cf_member *member, const struct cf_field *field) {
  const char *length = member->flags & CF_MEMBER_ARRAY ? strchr(field->type, '[') : NULL;
  if (strncmp(field->type, "std::array<", strlen("std::array<")) == 0)
    length = strrchr(field->type, ' ');
  uint64_t count = 0;
  for (const char *digit = length ? length + 1 : "";
       *digit >= '0' && *digit <= '9' && count < field->size_bytes; digit++)
    count = count * 10 + (uint64_t)(*digit - '0');
  return count && field->size_bytes % count == 0 ? field->size_bytes / count : 0;
}

/* The distance at which elements of this size share no line, wherever their array starts. */
static uint32_t padded_element_bytes(uint64_t element_bytes, uint32_t align_bytes,
                                     uint32_t line_bytes) {
  struct cf_struct element = {.align_bytes = CF_MAX(align_bytes, 1)};
  return (uint32_t)cf_next_line_offset(&element, element_bytes, line_bytes);
}

/* Where both sides lie in one array that is a member, only padding its elements parts them. */
static void pad_elements(const struct builder *builder, const struct cf_struct *record,
                         struct cf_finding *finding) {
  const struct cf_sharing_side *sides = finding->sides;
  if (finding->scope != CF_SHARING_ARRAY_NEIGHBOURS || sides[0].field == CF_NONE ||
      sides[0].struct_index != builder->struct_index)
    return;
  const struct cf_field *field = &record->fields[sides[0].field];
  const struct cf_member *member = &record->members[field->member];
  bool is_within_member = false;
  for (uint32_t i = 0; i < builder->list.count; i++) {
    const struct cf_conflict *conflict = builder->list.conflicts[i];
    is_within_member |= conflict->members[0] == CF_NONE && conflict->members[1] == CF_NONE &&
                        conflict->sides[0].field == sides[0].field;
  }
  uint64_t element_bytes = is_within_member ? element_bytes_of(member, field) : 0;
  if (!element_bytes || element_bytes > CF_MAX_OBJECT_BYTES)
    return;
  finding->is_array_pinned = !cf_pins_allow_resizing_member(record, field->member) ||
                             !cf_resize(builder->arena, builder->profile, builder->nestings,
                                        builder->struct_index, record->size_bytes)
                                  .is_allowed;
  if (!finding->is_array_pinned)
    finding->padded_element_bytes =
        padded_element_bytes(element_bytes, member->align_bytes, builder->sharing->line_bytes);
}

static void add_to_struct(const struct builder *builder, struct cf_struct_analysis *result) {
  add_findings(builder, &result->findings, &result->finding_count);
  const struct cf_struct *record = result->record;
  for (uint32_t i = 0; i < result->finding_count; i++)
    if (result->findings[i].kind == CF_FINDING_FALSE_SHARING)
      pad_elements(builder, record, &result->findings[i]);
  if ((record->flags & CF_STRUCT_SYSTEM) || !record->size_bytes ||
      !cf_layout_is_predictable(record))
    return;
  uint64_t unpadded_bytes = layout_so_far(builder, result)->size_bytes;
  separate_with_and_without_pins(builder, result);
  /* The last finding is one of sharing, and takes the cost of all the padding. */
  uint64_t padded_bytes = layout_so_far(builder, result)->size_bytes;
  uint64_t cost_bytes = cf_peak_bytes_at_size(builder->profile, record, padded_bytes) -
                        cf_peak_bytes_at_size(builder->profile, record, unpadded_bytes);
  if (padded_bytes > unpadded_bytes)
    result->findings[result->finding_count - 1].bytes_saving =
        -(int64_t)CF_MIN(cost_bytes, CF_MAX_SAVED_BYTES);
}

void cf_sharing_add_findings(struct cf_arena *arena, const struct cf_sharing *sharing,
                             const struct cf_nesting *nestings, struct cf_analysis *analysis) {
  const struct cf_sharing_summary *summary = &sharing->summary;
  const struct cf_profile *profile = analysis->profile;
  if (!summary->conflict_count && !summary->contended_field_count)
    return;
  struct cf_struct_analysis **results =
      CF_NEW(arena, struct cf_struct_analysis *, profile->struct_count);
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    results[analysis->structs[i].record - profile->structs] = &analysis->structs[i];

  for (uint32_t i = 0; i < summary->contended_field_count; i++) {
    struct cf_struct_analysis *result = results[summary->contended_fields[i].struct_index];
    if (result)
      add_field_once(arena, &result->contended_fields, &result->contended_field_count,
                     summary->contended_fields[i].field);
  }

  struct conflict_list *lists = CF_NEW(arena, struct conflict_list, profile->struct_count);
  struct conflict_list loose = {0};
  for (uint32_t i = 0; i < summary->conflict_count; i++) {
    const struct cf_conflict *conflict = &summary->conflicts[i];
    bool is_listed = false;
    for (int side = 0; side < 2; side++) {
      uint32_t index = conflict->structs[side];
      if (index == CF_NONE || !results[index] || (side && index == conflict->structs[0]))
        continue;
      CF_APPEND(arena, lists[index].conflicts, lists[index].count, conflict);
      is_listed = true;
    }
    if (!is_listed)
      CF_APPEND(arena, loose.conflicts, loose.count, conflict);
  }
  add_findings(&(struct builder){arena, sharing, profile, nestings, CF_NONE, loose},
               &analysis->loose_findings, &analysis->loose_finding_count);
  for (uint32_t i = 0; i < analysis->loose_finding_count; i++)
    if (analysis->loose_findings[i].scope == CF_SHARING_ARRAY_NEIGHBOURS)
      analysis->loose_findings[i].padded_element_bytes = sharing->line_bytes;
  for (uint32_t index = 0; index < profile->struct_count; index++)
    if (lists[index].count)
      add_to_struct(&(struct builder){arena, sharing, profile, nestings, index, lists[index]},
                    results[index]);
}

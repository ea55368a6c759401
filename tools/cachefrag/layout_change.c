#include "layout_change.h"

#include "support/bisect.h"
#include "support/numbers.h"
#include "support/sort.h"

#include <limits.h>

struct comparer {
  struct cf_arena *arena;
  const struct cf_struct *before, *after;
  uint32_t line_bytes;
  uint32_t *origins; /* for each field of `after`, its index in `before` or CF_NONE */
  bool *survives;    /* for each field of `before` */
  struct cf_layout_change change;
};

static void match_fields(struct comparer *comparer) {
  struct cf_map by_name = {0};
  for (uint32_t i = 0; i < comparer->before->field_count; i++)
    *cf_map_entry(comparer->arena, &by_name, cf_hash_text(comparer->before->fields[i].name)) = i;
  for (uint32_t i = 0; i < comparer->after->field_count; i++) {
    const struct cf_field *field = &comparer->after->fields[i];
    uint32_t origin = comparer->origins[i] = cf_map_find(&by_name, cf_hash_text(field->name));
    if (origin == CF_NONE)
      continue;
    struct cf_layout_change *change = &comparer->change;
    comparer->survives[origin] = true;
    change->count_before =
        cf_add_saturating(change->count_before, cf_field_count(&comparer->before->fields[origin]));
    change->count_after = cf_add_saturating(change->count_after, cf_field_count(field));
  }
}

/* Marks a longest sequence of fields that kept their order; the others are the ones that moved. */
static bool *find_unmoved(const struct comparer *comparer) {
  uint32_t count = comparer->after->field_count;
  uint32_t *ends = CF_NEW(comparer->arena, uint32_t, count); /* by length, less one */
  uint32_t *end_origins = CF_NEW(comparer->arena, uint32_t, count);
  uint32_t *previous = CF_NEW(comparer->arena, uint32_t, count);
  uint32_t longest = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (comparer->origins[i] == CF_NONE)
      continue;
    uint32_t length = cf_count_before(end_origins, longest, sizeof *end_origins, cf_is_less_uint32,
                                      &comparer->origins[i]);
    previous[i] = length ? ends[length - 1] : CF_NONE;
    ends[length] = i;
    end_origins[length] = comparer->origins[i];
    longest = CF_MAX(longest, length + 1);
  }
  bool *unmoved = CF_NEW(comparer->arena, bool, count);
  for (uint32_t i = longest ? ends[longest - 1] : CF_NONE; i != CF_NONE; i = previous[i])
    unmoved[i] = true;
  return unmoved;
}

/* For each field, how hot the fields are that it stands between: the lesser of the hottest before
 * it and the hottest after it. One is added so that size alone still ranks edits at either end. */
static double *find_parted_heat(struct cf_arena *arena, const struct cf_struct *record) {
  double *heat = CF_NEW(arena, double, record->field_count);
  uint64_t hottest = 0;
  for (uint32_t i = 0; i < record->field_count; i++) {
    heat[i] = (double)hottest;
    hottest = CF_MAX(hottest, cf_field_count(&record->fields[i]));
  }
  hottest = 0;
  for (uint32_t i = record->field_count; i-- > 0;) {
    heat[i] = CF_MIN(heat[i], (double)hottest) + 1;
    hottest = CF_MAX(hottest, cf_field_count(&record->fields[i]));
  }
  return heat;
}

static void add_edit(struct comparer *comparer, struct cf_field_edit edit) {
  CF_APPEND(comparer->arena, comparer->change.edits, comparer->change.edit_count, edit);
}

/* New bytes do harm by parting hot fields, and a moved field also by leaving its neighbours. */
static void judge_field(struct comparer *comparer, uint32_t index, bool unmoved,
                        double parted_heat) {
  const struct cf_field *after = &comparer->after->fields[index];
  if (comparer->origins[index] == CF_NONE) {
    add_edit(comparer, (struct cf_field_edit){CF_EDIT_ADDED, NULL, after,
                                              (double)after->size_bytes * parted_heat});
    return;
  }
  const struct cf_field *before = &comparer->before->fields[comparer->origins[index]];
  bool resized = before->bit_width != after->bit_width ||
                 (!after->bit_width && before->size_bytes != after->size_bytes);
  if (resized) {
    double grown_bytes = (double)after->size_bytes - (double)before->size_bytes;
    add_edit(comparer,
             (struct cf_field_edit){CF_EDIT_RESIZED, before, after, grown_bytes * parted_heat});
  } else if (!unmoved) {
    uint64_t distance_bytes = (CF_MAX(before->offset_bits, after->offset_bits) -
                               CF_MIN(before->offset_bits, after->offset_bits)) /
                              CHAR_BIT;
    double harm =
        (double)CF_MIN(distance_bytes, comparer->line_bytes) * (double)cf_field_count(after);
    add_edit(comparer, (struct cf_field_edit){CF_EDIT_MOVED, before, after,
                                              harm + (double)after->size_bytes * parted_heat});
  } else {
    comparer->change.shifted_count += before->offset_bits != after->offset_bits;
  }
}

static int most_harmful_first(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_field_edit *a = left;
  const struct cf_field_edit *b = right;
  return CF_COMPARE(b->harm, a->harm);
}

struct cf_layout_change cf_compare_layouts(struct cf_arena *arena, const struct cf_struct *before,
                                           const struct cf_struct *after, uint32_t line_bytes) {
  struct comparer comparer = {
      .arena = arena,
      .before = before,
      .after = after,
      .line_bytes = line_bytes,
      .origins = CF_NEW(arena, uint32_t, after->field_count),
      .survives = CF_NEW(arena, bool, before->field_count),
      .change = {.count_before = cf_add_saturating(before->whole_loads, before->whole_stores),
                 .count_after = cf_add_saturating(after->whole_loads, after->whole_stores)}};
  comparer.change.origins = comparer.origins;
  match_fields(&comparer);
  const bool *unmoved = find_unmoved(&comparer);
  const double *parted_heat = find_parted_heat(arena, after);
  for (uint32_t i = 0; i < after->field_count; i++)
    judge_field(&comparer, i, unmoved[i], parted_heat[i]);
  for (uint32_t i = 0; i < before->field_count; i++)
    if (!comparer.survives[i])
      add_edit(&comparer, (struct cf_field_edit){CF_EDIT_REMOVED, &before->fields[i], NULL, 0});
  cf_sort(arena, comparer.change.edits, comparer.change.edit_count, sizeof *comparer.change.edits,
          most_harmful_first, NULL);
  return comparer.change;
}

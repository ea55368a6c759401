#include "comparison.h"

#include "support/numbers.h"
#include "support/sort.h"
#include "undo.h"

#include <float.h>
#include <limits.h>
#include <math.h>

/* A rise smaller than this share of the program's cost is never a regression. */
#define LEAST_SHARE_THAT_MATTERS 0.005
/* A difference within this many standard errors may come from the sampling alone. */
#define NOISE_STANDARD_ERRORS 3.0
/* Two runs of one program differ by up to this share in time, and twice that in their waiting. */
#define NOISE_SHARE_OF_TIME 0.15

/* A field that is used far less often than its struct misses says little about the amount of work.
 */
#define LEAST_USES_PER_MISS 0.1

enum { MAX_NESTING = 64 };

/* Structs that share a name are told apart by the strictest likeness that they have. */
enum likeness { SAME_LAYOUT, SAME_PATH, SAME_FILE_NAME, SAME_NAME, LIKENESS_COUNT };

static uint64_t key_of(const struct cf_struct *record, enum likeness likeness) {
  const char *file = likeness == SAME_PATH ? record->place.file : basename(record->place.file);
  if (likeness == SAME_LAYOUT)
    return record->id;
  return cf_mix(cf_hash_text(record->name)) ^ (likeness == SAME_NAME ? 0 : cf_hash_text(file));
}

/* Returns, for each struct of `after`, its index in `before` or CF_NONE. */
static uint32_t *match_structs(struct cf_arena *arena, const struct cf_analysis *before,
                               const struct cf_analysis *after) {
  uint32_t *origins = CF_NEW(arena, uint32_t, after->struct_count);
  memset(origins, 0xff, after->struct_count * sizeof *origins);
  uint32_t *next_alike = CF_NEW(arena, uint32_t, before->struct_count);
  bool *taken = CF_NEW(arena, bool, before->struct_count);
  for (enum likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++) {
    struct cf_map free_structs = {0};
    for (uint32_t i = before->struct_count; i-- > 0;) {
      if (taken[i])
        continue;
      uint32_t *first =
          cf_map_entry(arena, &free_structs, key_of(before->structs[i].record, likeness));
      next_alike[i] = *first;
      *first = i;
    }
    for (uint32_t i = 0; i < after->struct_count; i++) {
      uint32_t *first =
          cf_map_entry(arena, &free_structs, key_of(after->structs[i].record, likeness));
      if (origins[i] != CF_NONE || *first == CF_NONE)
        continue;
      origins[i] = *first;
      taken[*first] = true;
      *first = next_alike[*first];
    }
  }
  return origins;
}

/* Each line of an aligned object is touched at least as often as its busiest field. */
static double lines_touched(const struct cf_struct *record, uint32_t line_bytes) {
  double whole_lines = ceil((double)record->size_bytes / line_bytes);
  double lines = ((double)record->whole_loads + (double)record->whole_stores) * whole_lines;
  uint64_t line = 0;
  uint64_t busiest_count = 0;
  for (uint32_t i = 0; i < record->field_count; i++) {
    uint64_t field_line = record->fields[i].offset_bits / CHAR_BIT / line_bytes;
    if (field_line != line) {
      lines += (double)busiest_count;
      line = field_line;
      busiest_count = 0;
    }
    busiest_count = CF_MAX(busiest_count, cf_field_count(&record->fields[i]));
  }
  return lines + (double)busiest_count;
}

struct cost {
  double value, standard_error;
};

static struct cost struct_cost(const struct cf_comparison *comparison,
                               const struct cf_struct_analysis *entry, uint32_t line_bytes) {
  if (comparison->has_misses)
    return (struct cost){(double)entry->misses, (double)entry->misses_error};
  return (struct cost){lines_touched(entry->record, line_bytes), 0};
}

static struct cost total_cost(const struct cf_comparison *comparison,
                              const struct cf_analysis *analysis) {
  if (comparison->has_misses)
    return (struct cost){(double)analysis->misses, (double)analysis->misses_error};
  struct cost cost = {0};
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    cost.value += lines_touched(analysis->structs[i].record, analysis->cache.line_bytes);
  return cost;
}

static struct cf_cost_change for_same_work(const struct cf_comparison *comparison,
                                           struct cost before, struct cost after) {
  double ratio = comparison->work_ratio > 0 ? comparison->work_ratio : 1;
  return (struct cf_cost_change){
      .before = before.value,
      .after = after.value / ratio,
      .noise = NOISE_STANDARD_ERRORS * hypot(before.standard_error, after.standard_error / ratio)};
}

static struct cf_cost_change time_change(const struct cf_comparison *comparison, double before_ns,
                                         double after_ns, double noise_share, double run_ns) {
  struct cf_cost_change change =
      for_same_work(comparison, (struct cost){before_ns, 0}, (struct cost){after_ns, 0});
  change.noise =
      CF_MAX(noise_share * CF_MAX(change.before, change.after), LEAST_SHARE_THAT_MATTERS * run_ns);
  return change;
}

static void compare_times(struct cf_comparison *comparison, const struct cf_analysis *before,
                          const struct cf_analysis *after) {
  comparison->is_before_timed =
      before->timing == CF_TIMING_MEASURED && !comparison->is_before_incomplete;
  comparison->is_after_timed =
      after->timing == CF_TIMING_MEASURED && !comparison->is_after_incomplete;
  double old_ns = before->user_ns;
  double new_ns = after->user_ns;
  comparison->user_ns = time_change(comparison, old_ns, new_ns, NOISE_SHARE_OF_TIME, old_ns);
  comparison->wait_ns = time_change(comparison, before->waits.share * old_ns,
                                    after->waits.share * new_ns, 2 * NOISE_SHARE_OF_TIME, old_ns);
  for (uint32_t i = 0; i < comparison->change_count; i++) {
    struct cf_struct_change *change = &comparison->changes[i];
    change->wait_ns =
        time_change(comparison, change->before->waits.share * old_ns,
                    change->after->waits.share * new_ns, 2 * NOISE_SHARE_OF_TIME, old_ns);
  }
}

/* How much more often the struct was used; 1 if that is not known. */
static double own_ratio(const struct cf_layout_change *layout) {
  return layout->count_before && layout->count_after
             ? (double)layout->count_after / (double)layout->count_before
             : 1;
}

/* By how much its later misses would differ, if the struct's own uses, or those of one of its busy
 * fields, were the measure of work. New code or another mix of work makes these disagree. Each
 * use of a new field may be a miss that any layout would have. */
static double doubt_of_work(const struct cf_comparison *comparison,
                            const struct cf_struct_change *change) {
  const struct cf_layout_change *layout = &change->layout;
  const struct cf_struct *record = change->after->record;
  double ratio = comparison->work_ratio * (1 - comparison->unsampled_share_before) /
                 (1 - comparison->unsampled_share_after);
  double new_uses = 0;
  double doubt = fabs(ratio / own_ratio(layout) - 1);
  for (uint32_t i = 0; i < record->field_count; i++) {
    double after = (double)cf_field_count(&record->fields[i]);
    if (layout->origins[i] == CF_NONE) {
      new_uses += after / ratio;
      continue;
    }
    double before = (double)cf_field_count(&change->before->record->fields[layout->origins[i]]);
    if (before > LEAST_USES_PER_MISS * (double)change->before->misses &&
        after > LEAST_USES_PER_MISS * (double)change->after->misses)
      doubt = CF_MAX(doubt, fabs(ratio * before / after - 1));
  }
  return doubt * change->cost.after + CF_MIN(new_uses, change->cost.after);
}

static void compare_costs(const struct cf_comparison *comparison, struct cf_struct_change *change,
                          const struct cf_analysis *before, const struct cf_analysis *after) {
  struct cost later = struct_cost(comparison, change->after, after->cache.line_bytes);
  change->cost = for_same_work(
      comparison, struct_cost(comparison, change->before, before->cache.line_bytes), later);
  if (!comparison->has_misses) {
    /* Lines touched follow from the struct's own counts. */
    change->cost.after = later.value / own_ratio(&change->layout);
    return;
  }
  /* Doubled, so that a rise which the other measure explains in full lies well within the noise. */
  change->doubted_misses = 2 * doubt_of_work(comparison, change);
}

static int largest_rise_first(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_struct_change *a = left;
  const struct cf_struct_change *b = right;
  return CF_COMPARE(b->cost.after - b->cost.before, a->cost.after - a->cost.before);
}

static void find_changes(struct cf_arena *arena, struct cf_comparison *comparison,
                         const struct cf_analysis *before, const struct cf_analysis *after) {
  const uint32_t *origins = match_structs(arena, before, after);
  double work_before = 0;
  double work_after = 0;
  for (uint32_t i = 0; i < after->struct_count; i++) {
    if (origins[i] == CF_NONE)
      continue;
    struct cf_struct_change change = {.before = &before->structs[origins[i]],
                                      .after = &after->structs[i]};
    const struct cf_struct *old_record = change.before->record;
    const struct cf_struct *record = change.after->record;
    change.layout = cf_compare_layouts(arena, old_record, record, after->cache.line_bytes);
    work_before += (double)change.layout.count_before;
    work_after += (double)change.layout.count_after;
    comparison->matched_count++;
    if (change.layout.edit_count || change.layout.shifted_count ||
        old_record->size_bytes != record->size_bytes ||
        old_record->align_bytes != record->align_bytes)
      CF_APPEND(arena, comparison->changes, comparison->change_count, change);
  }
  comparison->added_count = after->struct_count - comparison->matched_count;
  comparison->removed_count = before->struct_count - comparison->matched_count;
  comparison->work_ratio = work_before > 0 ? work_after / work_before : 0;
}

/* A profile may hold runs that only counted, which add work but neither misses nor time. */
static double unsampled_share(const struct cf_profile *profile) {
  double uses = 1;
  double unsampled_uses = 0;
  for (const struct cf_unit *unit = profile->units; unit < profile->units + profile->unit_count;
       unit++) {
    uses += (double)unit->use_count;
    unsampled_uses += (double)unit->unsampled_use_count;
  }
  return CF_MIN(unsampled_uses / uses, 1 - DBL_EPSILON);
}

struct cf_comparison cf_compare(struct cf_arena *arena, const struct cf_analysis *before,
                                const struct cf_analysis *after) {
  struct cf_comparison comparison = {
      .is_before_incomplete = cf_incomplete_process_count(before->profile),
      .is_after_incomplete = cf_incomplete_process_count(after->profile)};
  /* A profile that cannot grow still counts, but its few samples would pass for few misses. */
  comparison.has_misses = before->basis == CF_BASIS_SAMPLES && after->basis == CF_BASIS_SAMPLES &&
                          !comparison.is_before_incomplete && !comparison.is_after_incomplete;
  comparison.census_before = before->profile->census;
  comparison.census_after = after->profile->census;
  find_changes(arena, &comparison, before, after);
  if (comparison.has_misses) {
    comparison.unsampled_share_before = unsampled_share(before->profile);
    comparison.unsampled_share_after = unsampled_share(after->profile);
    comparison.work_ratio *=
        (1 - comparison.unsampled_share_after) / (1 - comparison.unsampled_share_before);
  }
  comparison.total =
      for_same_work(&comparison, total_cost(&comparison, before), total_cost(&comparison, after));
  for (uint32_t i = 0; i < comparison.change_count; i++)
    compare_costs(&comparison, &comparison.changes[i], before, after);
  compare_times(&comparison, before, after);
  if (comparison.has_misses && comparison.work_ratio > 0)
    cf_replay_old_layouts(arena, after, &comparison);
  cf_sort(arena, comparison.changes, comparison.change_count, sizeof *comparison.changes,
          largest_rise_first, NULL);
  for (uint32_t i = 0; i < comparison.change_count; i++)
    *cf_map_entry(arena, &comparison.changes_by_new_id, comparison.changes[i].after->record->id) =
        i;
  return comparison;
}

static bool rises(const struct cf_cost_change *cost, double percent) {
  double rise = cost->after - cost->before;
  return rise > cost->before * percent / 100 && rise > cost->noise;
}

bool cf_is_regression(const struct cf_comparison *comparison, const struct cf_struct_change *change,
                      double percent) {
  double rise = change->cost.after - change->cost.before;
  if (rise <= comparison->total.before * LEAST_SHARE_THAT_MATTERS)
    return false;
  /* A layout can also do its harm by pushing other data out of the cache. */
  return rises(&change->cost, percent) ||
         (change == comparison->changes && rises(&comparison->total, percent));
}

/* The struct that grew inside this one, or under it as a base, if that is the first suspect. */
static uint64_t grown_part(const struct cf_struct_change *change) {
  const struct cf_struct *record = change->after->record;
  const struct cf_field_edit *edit = change->layout.edits;
  if (edit)
    return edit->kind == CF_EDIT_RESIZED ? record->members[edit->after->member].type_id : 0;
  const struct cf_struct *old_record = change->before->record;
  for (uint32_t i = 0; i < CF_MIN(record->member_count, old_record->member_count); i++)
    if (record->members[i].size_bits != old_record->members[i].size_bits)
      return record->members[i].type_id;
  return 0;
}

const struct cf_struct_change *cf_root_cause(const struct cf_comparison *comparison,
                                             const struct cf_struct_change *change) {
  for (int depth = 0; depth < MAX_NESTING; depth++) {
    uint32_t inner = cf_map_find(&comparison->changes_by_new_id, grown_part(change));
    if (inner == CF_MAP_ABSENT)
      break;
    change = &comparison->changes[inner];
  }
  return change;
}

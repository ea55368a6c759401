#include "report/report.h"

#include "analysis/layout/layout.h"
#include "profile/census.h"
#include "report/matching/pattern.h"
#include "report/spelling/paths.h"
#include "support/numbers.h"
#include "support/printable.h"
#include "support/shell.h"
#include "support/sort.h"

/* With more, a command would not fit on a line. */
enum { LONGEST_PROFILE_WORDS_BYTES = 40 };

static bool side_is_suppressed(const struct cf_report *report, const struct cf_sharing_side *side) {
  const struct cf_profile *profile = report->analysis.profile;
  const struct cf_site *site = &profile->sites[side->site];
  const struct cf_struct *record =
      side->struct_index == CF_NONE ? NULL : &profile->structs[side->struct_index];
  return cf_suppressions_match(report->options.suppressions, CF_FINDING_FALSE_SHARING,
                               record ? record->place.file : site->place.file,
                               record ? record->name : site->variable);
}

/* False sharing may be accepted under the name of either side. `record` may be null. */
static bool is_suppressed(const struct cf_report *report, const struct cf_struct *record,
                          const struct cf_finding *finding) {
  if (record && cf_suppressions_match(report->options.suppressions, finding->kind,
                                      record->place.file, record->name))
    return true;
  return finding->kind == CF_FINDING_FALSE_SHARING &&
         (side_is_suppressed(report, &finding->sides[0]) ||
          side_is_suppressed(report, &finding->sides[1]));
}

/* Replaces the findings with a copy that lacks the suppressed ones, and says if there were any. */
static bool suppress(struct cf_arena *arena, struct cf_report *report,
                     const struct cf_struct *record, struct cf_finding **findings,
                     uint32_t *count) {
  const struct cf_finding *all = *findings;
  uint32_t all_count = *count;
  *findings = CF_NEW(arena, struct cf_finding, all_count);
  *count = 0;
  for (uint32_t i = 0; i < all_count; i++)
    if (!is_suppressed(report, record, &all[i]))
      (*findings)[(*count)++] = all[i];
  for (uint32_t i = 0; i < *count; i++)
    report->failing_count += cf_fails_by_default(&(*findings)[i]);
  report->finding_count += *count;
  report->suppressed_count += all_count - *count;
  return *count < all_count;
}

/* A suggestion and its gain are dropped with the findings that called for them. */
static void drop_accepted_advice(struct cf_struct_analysis *entry) {
  const struct cf_finding *answered = NULL;
  uint32_t answered_count = 0;
  uint64_t avoidable_misses = 0;
  for (uint32_t i = 0; i < entry->finding_count; i++) {
    if (cf_needs_order(&entry->findings[i])) {
      answered = &entry->findings[i];
      answered_count++;
    }
    avoidable_misses = cf_add_saturating(avoidable_misses, entry->findings[i].avoidable_misses);
  }
  if (!answered)
    entry->suggestion = NULL;
  else if (answered_count == 1 && answered->order)
    entry->suggestion = answered->order;
  entry->avoidable_misses = CF_MIN(entry->avoidable_misses, avoidable_misses);
}

/* What pins cost is of no interest where the waste is accepted. */
static bool is_unpinned_layout_suppressed(const struct cf_report *report,
                                          const struct cf_struct_analysis *entry) {
  if (entry->unpinned_kind == CF_FINDING_HOT_COLD)
    return cf_suppressions_match(report->options.suppressions, CF_FINDING_HOT_COLD,
                                 entry->record->place.file, entry->record->name);
  for (uint32_t i = 0; i < entry->finding_count; i++)
    if (entry->findings[i].kind == entry->unpinned_kind)
      return false;
  return true;
}

static bool is_selected(const struct cf_pattern *patterns, size_t pattern_count,
                        const struct cf_struct *record) {
  for (size_t i = 0; i < pattern_count; i++)
    if (cf_pattern_matches(&patterns[i], record->place.file, record->name))
      return true;
  return pattern_count == 0;
}

static uint64_t peak_bytes(const struct cf_struct *record) {
  return record->census ? CF_MAX(record->census->peak.bytes, 1) : 0;
}

/* By waiting and then by memory. Among structs that are hardly waited for, advice comes first. */
static int compare_costs(const struct cf_struct_analysis *a, const struct cf_struct_analysis *b) {
  if (CF_MAX(a->waits.share, b->waits.share) >= CF_NOTABLE_TIME_SHARE)
    return CF_COMPARE(b->waits.share, a->waits.share);
  if (cf_has_advice(a) != cf_has_advice(b))
    return cf_has_advice(a) ? -1 : 1;
  if (cf_has_advice(a))
    return CF_COMPARE(CF_MAX(cf_bytes_saving(b), 0), CF_MAX(cf_bytes_saving(a), 0));
  return CF_COMPARE(peak_bytes(b->record), peak_bytes(a->record));
}

static int most_time_saved_first(const void *left, const void *right, const void *context) {
  (void)context;
  double a = ((const struct cf_finding *)left)->time_saving;
  double b = ((const struct cf_finding *)right)->time_saving;
  return CF_MAX(a, b) >= CF_NOTABLE_TIME_SHARE ? CF_COMPARE(b, a) : 0;
}

/* The sort is stable, so the analysis' own order settles ties. */
static int worst_first(const void *left, const void *right, const void *context) {
  const struct cf_struct_analysis *a = left;
  const struct cf_struct_analysis *b = right;
  enum cf_ranking ranking = *(const enum cf_ranking *)context;
  if (ranking == CF_RANK_COUNT)
    return CF_COMPARE(b->count, a->count);
  if (ranking == CF_RANK_MEMORY)
    return CF_COMPARE(peak_bytes(b->record), peak_bytes(a->record));
  if (ranking == CF_RANK_SCORE)
    return CF_COMPARE(b->difference_score, a->difference_score);
  int by_costs = ranking == CF_RANK_TIME ? compare_costs(a, b) : 0;
  if (by_costs)
    return by_costs;
  if (cf_has_advice(a) != cf_has_advice(b))
    return cf_has_advice(a) ? -1 : 1;
  if (a->avoidable_misses != b->avoidable_misses || cf_has_advice(a))
    return CF_COMPARE(b->avoidable_misses, a->avoidable_misses);
  return CF_COMPARE(b->has_misses ? b->misses : 0, a->has_misses ? a->misses : 0);
}

struct cf_report *cf_report_make(struct cf_arena *arena, const struct cf_analysis *analysis,
                                 const struct cf_report_options *options) {
  struct cf_pattern *patterns = CF_NEW(arena, struct cf_pattern, options->pattern_count);
  for (size_t i = 0; i < options->pattern_count; i++)
    patterns[i] = cf_pattern_parse(arena, options->patterns[i]);

  struct cf_report *report = CF_NEW(arena, struct cf_report, 1);
  *report = (struct cf_report){.analysis = *analysis, .options = *options};
  if (options->ranking == CF_RANK_TIME && !cf_shows_time(report))
    report->options.ranking = CF_RANK_MISSES;
  struct cf_analysis *shown = &report->analysis;
  shown->structs = CF_NEW(arena, struct cf_struct_analysis, analysis->struct_count);
  shown->struct_count = 0;
  for (uint32_t i = 0; i < analysis->struct_count; i++) {
    struct cf_struct_analysis entry = analysis->structs[i];
    if (!is_selected(patterns, options->pattern_count, entry.record))
      continue;
    if (suppress(arena, report, entry.record, &entry.findings, &entry.finding_count)) {
      drop_accepted_advice(&entry);
      *cf_map_entry(arena, &report->suppressed_structs, entry.record->id) = 0;
    }
    if (is_unpinned_layout_suppressed(report, &entry))
      entry.unpinned_layout = NULL;
    if (report->options.ranking == CF_RANK_TIME)
      cf_sort(arena, entry.findings, entry.finding_count, sizeof *entry.findings,
              most_time_saved_first, NULL);
    shown->structs[shown->struct_count++] = entry;
  }
  if (options->pattern_count)
    shown->loose_finding_count = 0;
  suppress(arena, report, NULL, &shown->loose_findings, &shown->loose_finding_count);
  cf_sort(arena, shown->structs, shown->struct_count, sizeof *shown->structs, worst_first,
          &report->options.ranking);
  return report;
}

const char *cf_report_path(const struct cf_report *report, const char *path) {
  return cf_path_after(report->options.strip_path_prefix, path);
}

const char *cf_profile_words(struct cf_arena *arena, const struct cf_report *report) {
  static const char placeholder[] = "PROFILE";
  struct cf_text words = {.arena = arena};
  for (size_t i = 0; i < report->options.profile_count; i++) {
    const char *path = report->options.profile_paths[i];
    cf_text_printf(&words, "%s%s", i ? " " : "", cf_shell_word(arena, path));
    bool is_stripped = cf_report_path(report, path) != path;
    if (words.size_bytes > LONGEST_PROFILE_WORDS_BYTES || *path == '-' || is_stripped ||
        strcmp(cf_printable(arena, path), path) != 0)
      return placeholder;
  }
  return words.bytes ? words.bytes : placeholder;
}

const char *cf_struct_keyword(const struct cf_struct *record) {
  if (record->flags & CF_STRUCT_UNION)
    return "union";
  return record->flags & CF_STRUCT_CLASS ? "class" : "struct";
}

struct cf_field_range cf_fields_of_members(const struct cf_struct *record, uint32_t first_member,
                                           uint32_t last_member) {
  uint32_t first = cf_first_field_of(record, first_member);
  uint32_t end = first;
  while (end < record->field_count && record->fields[end].member <= last_member)
    end++;
  return (struct cf_field_range){first, end};
}

uint32_t *cf_pinned_fields(struct cf_arena *arena, const struct cf_struct *record,
                           const struct cf_pin *pin, uint32_t *count) {
  struct cf_field_range range = cf_fields_of_members(record, pin->first, pin->last);
  uint32_t *fields = NULL;
  *count = 0;
  for (uint32_t i = range.first; i < range.end && pin->kind != CF_PIN_SIZE; i++) {
    uint32_t member = record->fields[i].member;
    if (pin->kind != CF_PIN_ORDER || member == pin->first || member == pin->last)
      CF_APPEND(arena, fields, *count, i);
  }
  return fields;
}

const struct cf_pin *cf_broken_edit_limits(struct cf_arena *arena,
                                           const struct cf_struct_analysis *entry,
                                           uint32_t *count) {
  struct cf_struct limited = *entry->record;
  limited.pins = limited.edit_limits;
  limited.pin_count = limited.edit_limit_count;
  const bool *is_broken = cf_layout_broken_pins(arena, &limited, entry->suggestion);
  struct cf_pin *broken = CF_NEW(arena, struct cf_pin, limited.pin_count);
  *count = 0;
  for (uint32_t i = 0; i < limited.pin_count; i++)
    if (is_broken[i])
      broken[(*count)++] = limited.pins[i];
  return broken;
}

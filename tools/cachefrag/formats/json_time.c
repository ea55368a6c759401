#include "cachefrag/formats/json_time.h"

#include "support/numbers.h"

static void set_share(json_t *object, const char *key, double share) {
  json_object_set_new(object, key, json_real(share > 0 ? CF_MIN(share, 1) : 0));
}

static json_t *line_json(struct cf_arena *arena, const struct cf_report *report,
                         const struct cf_waiting_line *line) {
  const struct cf_profile *profile = report->analysis.profile;
  const struct cf_place *place = &profile->sites[line->site].place;
  json_t *item = json_object();
  if (*place->function)
    json_object_set_new(item, "function", cf_json_text(arena, place->function));
  json_object_set_new(item, "file", cf_json_text(arena, cf_report_path(report, place->file)));
  json_object_set_new(item, "line", cf_json_count(place->line));
  if (line->struct_index != CF_NONE)
    json_object_set_new(item, "struct",
                        cf_json_text(arena, profile->structs[line->struct_index].name));
  set_share(item, "wait_share", line->share);
  return item;
}

static void set_waits(struct cf_arena *arena, json_t *object, const struct cf_report *report,
                      const struct cf_waits_for *waits) {
  static const char *const levels[CF_LEVEL_COUNT] = {[CF_LEVEL_PREFETCHED] = "prefetched",
                                                     [CF_LEVEL_L2] = "l2",
                                                     [CF_LEVEL_L3] = "l3",
                                                     [CF_LEVEL_MEMORY] = "memory"};
  set_share(object, "wait_share", waits->share);
  if (cf_has_levels(waits)) {
    json_t *served_by = json_object();
    for (int level = 0; level < CF_LEVEL_COUNT; level++)
      set_share(served_by, levels[level], waits->served_by[level]);
    json_object_set_new(object, "served_by", served_by);
  }
  json_t *lines = json_array();
  for (uint32_t i = 0; i < waits->line_count; i++)
    json_array_append_new(lines, line_json(arena, report, &waits->lines[i]));
  json_object_set_new(object, "waiting_lines", lines);
}

void cf_json_set_run_time(struct cf_arena *arena, json_t *document,
                          const struct cf_report *report) {
  static const char *const timings[] = {[CF_TIMING_ABSENT] = "absent",
                                        [CF_TIMING_NO_CLOCK] = "no-clock",
                                        [CF_TIMING_TOO_SHORT] = "too-short",
                                        [CF_TIMING_MEASURED] = "measured"};
  json_object_set_new(document, "timing", json_string(timings[report->analysis.timing]));
  if (!cf_shows_time(report))
    return;
  json_object_set_new(document, "user_seconds", json_real(report->analysis.user_ns / 1e9));
  set_waits(arena, document, report, &report->analysis.waits);
}

void cf_json_set_struct_time(struct cf_arena *arena, json_t *object, const struct cf_report *report,
                             const struct cf_struct_analysis *entry) {
  if (!cf_shows_time(report))
    return;
  set_waits(arena, object, report, &entry->waits);
  set_share(object, "time_saving", cf_time_saving(entry));
  const json_t *fields = json_object_get(object, "fields");
  for (uint32_t i = 0; i < entry->record->field_count; i++)
    set_share(json_array_get(fields, i), "wait_share",
              entry->waits.field_shares ? entry->waits.field_shares[i] : 0);
}

void cf_json_set_finding_time(json_t *item, const struct cf_report *report,
                              const struct cf_finding *finding) {
  if (cf_shows_time(report))
    set_share(item, "time_saving", finding->time_saving);
}

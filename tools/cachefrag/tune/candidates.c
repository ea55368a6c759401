#include "cachefrag/tune/candidates.h"

#include "cachefrag/statistics/thresholds.h"
#include "cachefrag/tune/thresholds.h"
#include "report/report.h"
#include "support/numbers.h"
#include "support/sort.h"
#include "support/text.h"

#include <math.h>

static const char *text_at(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

static double number_at(const json_t *object, const char *key) {
  const json_t *value = json_object_get(object, key);
  return json_is_number(value) ? json_number_value(value) : NAN;
}

/* Null for a finding that is advice only. */
static const char *verb_for(const json_t *finding) {
  static const struct {
    const char *kind, *verb;
  } verbs[] = {{"hot-cold", "reorder"}, {"false-sharing", "unshare"},
               {"shrink", "shrink"},    {"split", "split"},
               {"pool", "pool"},        {"align", "align"}};
  const char *kind = text_at(finding, "kind");
  if (strcmp(kind, "shrink") == 0 && !json_object_get(finding, "order"))
    return NULL;
  for (size_t i = 0; i < CF_LENGTH(verbs); i++)
    if (strcmp(kind, verbs[i].kind) == 0)
      return verbs[i].verb;
  return NULL;
}

static const char *pattern_for(struct cf_arena *arena, const json_t *structs,
                               const json_t *record) {
  const char *name = text_at(record, "name");
  const char *file = text_at(record, "file");
  for (size_t i = 0; i < json_array_size(structs); i++) {
    const json_t *other = json_array_get(structs, i);
    if (strcmp(text_at(other, "name"), name) == 0 && strcmp(text_at(other, "file"), file) != 0)
      return cf_format(arena, "%s:%s", file, name);
  }
  return cf_arena_string(arena, name);
}

/* fmax takes NaN for a figure that is missing. */
static double promise_of(const json_t *report, const json_t *finding, double peak_bytes) {
  double time_share = number_at(finding, "time_saving");
  if (isnan(time_share))
    time_share = CF_ASSUMED_MISS_TIME_SHARE * number_at(finding, "avoidable_misses") /
                 fmax(1, number_at(report, "misses"));
  double memory_share = number_at(finding, "bytes_saving") / fmax(1, peak_bytes);
  return fmax(0, time_share) + CF_MEMORY_WEIGHT * fmax(0, memory_share);
}

/* A gain in time that is not known may be of any size. */
static bool is_slight(const json_t *record, const json_t *finding, double peak_bytes) {
  bool may_gain_or_lose = strcmp(text_at(finding, "kind"), "hot-cold") == 0 &&
                          json_object_get(json_object_get(record, "suggestion"), "may_slow_sweeps");
  double most_saving =
      may_gain_or_lose ? number_at(record, "wait_share") : number_at(finding, "time_saving");
  return most_saving < CF_LEAST_ALLOWANCE &&
         fmax(0, number_at(finding, "bytes_saving")) < CF_MEMORY_ALLOWANCE * peak_bytes;
}

/* A struct may have several findings of false sharing, which one change answers. */
static void add_candidate(struct cf_arena *arena, struct cf_candidates *list,
                          struct cf_candidate added) {
  for (uint32_t i = 0; i < list->count; i++) {
    struct cf_candidate *known = &list->items[i];
    if (strcmp(known->kind, added.kind) == 0 && strcmp(known->pattern, added.pattern) == 0) {
      if (added.promise > known->promise)
        *known = added;
      return;
    }
  }
  CF_APPEND(arena, list->items, list->count, added);
}

static void note_left_alone(struct cf_arena *arena, struct cf_candidates *list,
                            const json_t *record) {
  double wait_share = number_at(record, "wait_share");
  bool is_costly =
      isnan(wait_share) ? number_at(record, "misses") > 0 : wait_share >= CF_NOTABLE_TIME_SHARE;
  if (!is_costly || list->left_alone_count == CF_MAX_STRUCTS_LEFT_ALONE)
    return;
  const char *cost = isnan(wait_share)
                         ? ""
                         : cf_format(arena, " (waited for in %.0f%% of the run)", 100 * wait_share);
  CF_APPEND(arena, list->left_alone, list->left_alone_count,
            cf_format(arena, "%s %s%s: %s", text_at(record, "keyword"), text_at(record, "name"),
                      cost, text_at(record, "verdict")));
  list->do_pins_cost |= number_at(record, "saving_without_pins") > 0;
}

static int more_promising_first(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cf_candidate *)right)->promise,
                    ((const struct cf_candidate *)left)->promise);
}

/* The predictions for one kind tend to be wrong together, so its nth change counts for an nth. */
static void rank(struct cf_arena *arena, struct cf_candidates *list) {
  cf_sort(arena, list->items, list->count, sizeof *list->items, more_promising_first, NULL);
  for (uint32_t i = 0; i < list->count; i++) {
    uint32_t place = 1;
    for (uint32_t k = 0; k < i; k++)
      place += strcmp(list->items[k].kind, list->items[i].kind) == 0;
    list->items[i].promise /= place;
  }
  cf_sort(arena, list->items, list->count, sizeof *list->items, more_promising_first, NULL);
}

struct cf_candidates cf_list_candidates(struct cf_arena *arena, const json_t *report,
                                        double peak_bytes) {
  struct cf_candidates list = {0};
  const json_t *structs = json_object_get(report, "structs");
  for (size_t i = 0; i < json_array_size(structs); i++) {
    const json_t *record = json_array_get(structs, i);
    const json_t *findings = json_object_get(record, "findings");
    uint32_t earlier_count = list.count;
    for (size_t k = 0; k < json_array_size(findings); k++) {
      const json_t *finding = json_array_get(findings, k);
      const char *verb = verb_for(finding);
      if (!verb)
        continue;
      const char *pattern = pattern_for(arena, structs, record);
      add_candidate(arena, &list,
                    (struct cf_candidate){.kind = cf_arena_string(arena, text_at(finding, "kind")),
                                          .name = cf_arena_string(arena, text_at(record, "name")),
                                          .pattern = pattern,
                                          .title = cf_format(arena, "%s %s %s", verb,
                                                             text_at(record, "keyword"), pattern),
                                          .time_saving = number_at(finding, "time_saving"),
                                          .bytes_saving = number_at(finding, "bytes_saving"),
                                          .promise = promise_of(report, finding, peak_bytes),
                                          .is_slight = is_slight(record, finding, peak_bytes)});
    }
    if (list.count == earlier_count)
      note_left_alone(arena, &list, record);
  }
  rank(arena, &list);
  return list;
}

bool cf_exclude_each_other(const struct cf_candidate *a, const struct cf_candidate *b) {
  return strcmp(a->pattern, b->pattern) == 0 &&
         (strcmp(a->kind, "split") == 0) != (strcmp(b->kind, "split") == 0);
}

#include "cachefrag/tune/summary.h"

#include "cachefrag/formats/formats.h"
#include "cachefrag/measure/figures.h"
#include "cachefrag/measure/status.h"
#include "common/output.h"
#include "support/numbers.h"

#include <math.h>

enum { MAX_TITLE_COLUMNS = 48 };

static uint32_t count_of(const struct cf_tuning *tuning, enum cf_outcome outcome) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < tuning->candidates.count; i++)
    count += tuning->candidates.items[i].outcome == outcome;
  return count;
}

/* Null if it came to its end. */
static const char *why_stopped(const struct cf_tuning *tuning) {
  if (cf_is_interrupted())
    return "interrupted";
  if (tuning->project.workspace.trouble)
    return tuning->project.workspace.trouble;
  return tuning->is_short_of_time ? "the time is up; see --time-limit" : NULL;
}

static void print_row(struct cf_arena *arena, const struct cf_candidate *change, int columns) {
  const char *predicted =
      change->time_saving < 1 ? cf_format(arena, "%.2fx", 1 / (1 - change->time_saving)) : "";
  const char *measured = change->reason;
  if (!measured) {
    long percent = lround(-100 * cf_memory_saving(&change->gain));
    measured = cf_format(
        arena, "%-30s %s%s", cf_speed_cell(arena, &change->gain),
        cf_memory_verdict(&change->gain) == CF_NO_CHANGE ? "no change"
                                                         : cf_format(arena, "%+ld%%", percent),
        change->group_size > 1 ? cf_format(arena, " (%u together)", change->group_size) : "");
  }
  cf_say(" %c %-*s  %-10s %s", change->outcome == CF_KEPT ? '+' : '-', columns, change->title,
         predicted, measured);
}

static void print_table(const struct cf_tuning *tuning) {
  const struct cf_candidates *list = &tuning->candidates;
  int columns = 0;
  for (uint32_t i = 0; i < list->count; i++)
    if (list->items[i].outcome != CF_NOT_TRIED)
      columns = CF_MAX(columns, (int)strnlen(list->items[i].title, MAX_TITLE_COLUMNS));
  if (columns == 0)
    return;
  cf_say("   %-*s  %-10s %-30s %s", columns, "change", "predicted", "measured (95%)",
         "peak memory");
  for (uint32_t i = 0; i < list->count; i++)
    if (list->items[i].outcome != CF_NOT_TRIED)
      print_row(tuning->arena, &list->items[i], columns);
}

static const char *output_text(const struct cf_tuning *tuning) {
  if (tuning->options.ignores_output)
    return "output not compared";
  return tuning->has_output ? "same output" : "no output to compare";
}

static void print_summary(const struct cf_tuning *tuning) {
  struct cf_text line = {.arena = tuning->arena};
  uint32_t untried = count_of(tuning, CF_NOT_TRIED);
  uint32_t tried = tuning->candidates.count - untried;
  if (tried > 0)
    cf_text_printf(&line, "%u of %u change%s kept", count_of(tuning, CF_KEPT), tried,
                   tried == 1 ? "" : "s");
  else
    cf_text_printf(&line, "%s",
                   untried || why_stopped(tuning) ? "no change was tried"
                                                  : "the profile suggests no change");
  if (*tuning->best.patch)
    cf_text_printf(&line, ": %s, %s%s", cf_gain_text(tuning->arena, &tuning->best.gain),
                   output_text(tuning), tuning->best.is_timed_afresh ? "" : "; not timed afresh");
  if (tried > 0 && untried > 0)
    cf_text_printf(&line, "; %u more not tried", untried);
  cf_say("SUMMARY: cachefrag: %s", line.bytes);
}

static void explain_empty_patch(const struct cf_candidates *list) {
  if (list->left_alone_count)
    cf_say("cachefrag: these structs cost most of those that offer no change to try:");
  for (uint32_t i = 0; i < list->left_alone_count; i++)
    cf_say("   %s", list->left_alone[i]);
  if (list->do_pins_cost)
    cf_say("cachefrag: a report lists their pins; --suppressions with pin:NAME sets needless ones "
           "aside");
  bool is_noisy = false;
  for (const struct cf_candidate *change = list->items; change < list->items + list->count;
       change++)
    is_noisy |= change->outcome == CF_NO_GAIN && cf_speed_verdict(&change->gain) == CF_TOO_NOISY;
  if (is_noisy)
    cf_say("cachefrag: against noise, try a quieter machine, a higher --time-limit or --clock=cpu");
}

static void print_text(const struct cf_tuning *tuning) {
  if (*tuning->best.patch) {
    cf_say("cachefrag: of the patch, `cachefrag apply` says:");
    for (char *rest = cf_arena_string(tuning->arena, tuning->best.remarks); rest && *rest;)
      cf_say("  | %s", strsep(&rest, "\n"));
  } else {
    explain_empty_patch(&tuning->candidates);
  }
  if (why_stopped(tuning))
    cf_say("cachefrag: ended early: %s", why_stopped(tuning));
  print_table(tuning);
  print_summary(tuning);
}

static json_t *change_json(struct cf_arena *arena, const struct cf_candidate *change) {
  static const char *const outcomes[] = {[CF_NOT_TRIED] = "not-tried",
                                         [CF_KEPT] = "kept",
                                         [CF_NO_GAIN] = "no-gain",
                                         [CF_REPLACED] = "replaced",
                                         [CF_NOT_CONFIRMED] = "not-confirmed",
                                         [CF_NO_EDIT] = "no-edit",
                                         [CF_REFUSED] = "refused",
                                         [CF_BREAKS_BUILD] = "breaks-build",
                                         [CF_BREAKS_RUN] = "breaks-run",
                                         [CF_CHANGES_OUTPUT] = "changes-output",
                                         [CF_BREAKS_TESTS] = "breaks-tests"};
  json_t *object =
      json_pack("{ss so ss}", "kind", change->kind, "struct", cf_json_text(arena, change->name),
                "outcome", outcomes[change->outcome]);
  if (change->reason)
    json_object_set_new(object, "reason", cf_json_text(arena, change->reason));
  cf_json_set_real(object, "time_saving", change->time_saving);
  cf_json_set_real(object, "bytes_saving", change->bytes_saving);
  if (change->gain.pair_count > 0) {
    cf_json_set_gain(object, &change->gain);
    json_object_set_new(object, "group_size", json_integer(change->group_size));
  }
  return object;
}

/* JSON holds only Unicode, and a patch with other bytes in place of its own would not apply. */
static void set_patch(struct cf_arena *arena, json_t *document, const char *patch) {
  json_t *text = json_string(patch);
  json_object_set_new(document, "patch_encoding", json_string(text ? "utf-8" : "latin-1"));
  if (!text) {
    struct cf_text wide = {.arena = arena};
    for (const unsigned char *next = (const unsigned char *)patch; *next; next++)
      if (*next < 0x80)
        cf_text_printf(&wide, "%c", *next);
      else
        cf_text_printf(&wide, "%c%c", 0xc0 | *next >> 6, 0x80 | (*next & 0x3f));
    text = json_string(wide.bytes);
  }
  json_object_set_new(document, "patch", text);
}

static void print_json(const struct cf_tuning *tuning, const char *patch) {
  struct cf_arena *arena = tuning->arena;
  json_t *document = json_object();
  cf_json_set_gain(document, &tuning->best.gain);
  json_object_set_new(document, "same_output",
                      json_boolean(!*patch || !tuning->best.has_other_output));
  json_object_set_new(document, "timed_afresh", json_boolean(tuning->best.is_timed_afresh));
  json_object_set_new(document, "ended_early",
                      why_stopped(tuning) ? cf_json_text(arena, why_stopped(tuning)) : json_null());
  json_t *changes = json_array();
  for (uint32_t i = 0; i < tuning->candidates.count; i++)
    json_array_append_new(changes, change_json(arena, &tuning->candidates.items[i]));
  json_object_set_new(document, "changes", changes);
  set_patch(arena, document, patch);
  cf_print_json(arena, document);
}

void cf_print_tuning(const struct cf_tuning *tuning) {
  /* A source that names the project's folder had that path moved in the copies. */
  const struct cf_workspace *workspace = &tuning->project.workspace;
  struct cf_path_moves back = {0};
  cf_add_path_move(tuning->arena, &back, workspace->tree_path, workspace->project_path);
  const char *patch = cf_move_paths(tuning->arena, &back, tuning->best.patch);
  print_text(tuning);
  if (tuning->options.prints_json)
    print_json(tuning, patch);
  else
    cf_write_output(NULL, patch, strlen(patch));
}

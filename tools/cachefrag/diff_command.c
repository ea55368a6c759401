#include "comparison.h"
#include "report/memory_text.h"
#include "report/time_text.h"
#include "subcommands.h"
#include "support/numbers.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "Usage: cachefrag diff [OPTION]... OLD NEW\n"
    "Shows how layouts differ between the profiles of two builds, and what that did to misses\n"
    "and time for the same amount of work. Both are analysed for OLD's cache.\n"
    "\n"
    "Options:\n"
    "  --fail-above=PERCENT  exit with 1 if a changed layout misses over PERCENT more\n"
    /* The lines that other commands have too. */
    CF_CACHE_OPTIONS_HELP CF_COLOR_OPTION_HELP CF_HELP_OPTION_HELP "\n"
    "Examples:\n"
    "  cachefrag diff before.profile after.profile\n"
    "  cachefrag diff --fail-above=5 main.profile branch.profile\n";

enum { FAIL_ABOVE = CF_OPTION_FIRST_FREE, SHOWN_EDITS = 12 };

static double parse_percent(const char *text) {
  char *end = NULL;
  double percent = strtod(text, &end);
  if (end == text || end[*end == '%'] || !isfinite(percent) || percent < 0)
    cf_fail("--fail-above takes a percentage such as 5, not '%s'", text);
  return percent;
}

static const char *rounded_cost(struct cf_arena *arena, double cost) {
  return cf_rounded(arena, (uint64_t)CF_MIN(cost + 0.5, (double)INT64_MAX));
}

static const char *shown_verdict(const struct cf_printer *printer,
                                 const struct cf_cost_change *cost) {
  double rise = cost->after - cost->before;
  const char *verdict = "no change";
  if (rise != 0 && cost->before == 0)
    verdict = "new";
  else if (rise != 0)
    verdict = cf_format(printer->arena, "%+.1f%%", 100 * rise / cost->before);
  if (fabs(rise) > cost->noise)
    verdict =
        cf_format(printer->arena, "%s%s%s", rise > 0 ? printer->color.bad : printer->color.good,
                  verdict, printer->color.plain);
  else if (rise != 0)
    verdict = cf_format(printer->arena, "%s, within the noise", verdict);
  return cost->is_replayed ? cf_format(printer->arena, "%s, by replay", verdict) : verdict;
}

static const char *shown_time(const struct cf_printer *printer, const struct cf_cost_change *time) {
  return cf_format(printer->arena, "%s -> %s (%s)", cf_shown_duration(printer->arena, time->before),
                   cf_shown_duration(printer->arena, time->after), shown_verdict(printer, time));
}

static void print_times(const struct cf_printer *printer, const struct cf_comparison *comparison) {
  if (comparison->is_before_timed && comparison->is_after_timed) {
    CF_SAY(printer, "User CPU time: %s.", shown_time(printer, &comparison->user_ns));
    CF_SAY(printer, "Waiting for memory: %s.", shown_time(printer, &comparison->wait_ns));
    return;
  }
  const char *untimed = comparison->is_after_timed ? "OLD" : "either";
  CF_SAY(printer, "Time is not compared, since it was not measured in %s.",
         comparison->is_before_timed ? "NEW" : untimed);
}

static const char *shown_cost(const struct cf_printer *printer,
                              const struct cf_comparison *comparison,
                              const struct cf_cost_change *cost) {
  return cf_format(printer->arena, "%s -> %s %s (%s)", rounded_cost(printer->arena, cost->before),
                   rounded_cost(printer->arena, cost->after),
                   comparison->has_misses ? "L1 misses" : "lines touched",
                   shown_verdict(printer, cost));
}

static const char *shown_edit(const struct cf_printer *printer, const struct cf_field_edit *edit) {
  struct cf_arena *arena = printer->arena;
  const struct cf_field *before = edit->before;
  const struct cf_field *after = edit->after;
  const struct cf_field *field = after ? after : before;
  const char *name = cf_shown(printer, field->name, CF_PAGE_COLUMNS);
  const char *size = cf_counted(arena, field->size_bytes, "byte");
  uint64_t offset_bytes = field->offset_bits / CHAR_BIT;
  if (!before || !after)
    return cf_format(arena, "%s was %s offset %" PRIu64 " (%s, count %s)", name,
                     after ? "added at" : "removed from", offset_bytes, size,
                     cf_rounded(arena, cf_field_count(field)));
  if (edit->kind == CF_EDIT_MOVED)
    return cf_format(arena, "%s moved from offset %" PRIu64 " to %" PRIu64, name,
                     before->offset_bits / CHAR_BIT, offset_bytes);
  if (before->bit_width && after->bit_width)
    return cf_format(arena, "%s went from %u to %u bits", name, before->bit_width,
                     after->bit_width);
  return cf_format(arena, "%s went from %" PRIu64 " to %s", name, before->size_bytes, size);
}

static void print_change(const struct cf_printer *printer, const struct cf_comparison *comparison,
                         const struct cf_struct_change *change) {
  const struct cf_struct *before = change->before->record;
  const struct cf_struct *after = change->after->record;
  cf_text_printf(printer->out, "\n%s%s %s%s  %s  ", printer->color.bold, cf_struct_keyword(after),
                 cf_shown(printer, after->name, CF_PAGE_COLUMNS), printer->color.plain,
                 cf_shown_line(printer, &after->place));
  if (before->size_bytes != after->size_bytes)
    cf_text_printf(printer->out, "%" PRIu64 " -> ", before->size_bytes);
  cf_text_printf(printer->out, "%s\n", cf_counted(printer->arena, after->size_bytes, "byte"));
  CF_SAY(printer, "%s", shown_cost(printer, comparison, &change->cost));
  if (comparison->is_before_timed && comparison->is_after_timed)
    CF_SAY(printer, "waiting: %s", shown_time(printer, &change->wait_ns));
  if (before->census && after->census)
    CF_SAY(printer, "memory at its peak: %s, in %s -> %s objects",
           cf_shown_memory_change(printer, &before->census->peak, &after->census->peak),
           cf_rounded(printer->arena, before->census->peak.objects),
           cf_rounded(printer->arena, after->census->peak.objects));
  if (!change->before->finding_count != !change->after->finding_count)
    CF_SAY(printer, "false sharing was found only in %s",
           change->after->finding_count ? "NEW" : "OLD");
  if (before->align_bytes != after->align_bytes)
    CF_SAY(printer, "its alignment went from %u to %u", before->align_bytes, after->align_bytes);
  for (uint32_t i = 0; i < CF_MIN(change->layout.edit_count, SHOWN_EDITS); i++)
    CF_SAY(printer, "%s", shown_edit(printer, &change->layout.edits[i]));
  if (change->layout.edit_count > SHOWN_EDITS)
    CF_SAY(printer, "%s changed too",
           cf_counted(printer->arena, change->layout.edit_count - SHOWN_EDITS, "more field"));
  if (change->layout.shifted_count)
    CF_SAY(printer, "%s shifted",
           cf_counted(printer->arena, change->layout.shifted_count, "other field"));
}

static void print_heading(const struct cf_printer *printer,
                          const struct cf_comparison *comparison) {
  cf_text_printf(printer->out, "%scachefrag: the layout changed in %u of %s%s\n",
                 printer->color.bold, comparison->change_count,
                 cf_counted(printer->arena, comparison->matched_count, "struct"),
                 printer->color.plain);
  static const char incomplete[] =
      "could not grow, perhaps on a full disk. Samples and counts are missing.";
  if (comparison->is_before_incomplete)
    CF_SAY(printer, "OLD %s", incomplete);
  if (comparison->is_after_incomplete)
    CF_SAY(printer, "NEW %s", incomplete);
  if (comparison->added_count || comparison->removed_count)
    CF_SAY(printer, "Not compared: %u touched only in OLD, %u only in NEW.",
           comparison->removed_count, comparison->added_count);
  if (comparison->unsampled_share_before + comparison->unsampled_share_after >= 0.005)
    CF_SAY(printer, "Not compared: runs without samples, with %s of OLD's work and %s of NEW's.",
           cf_percent(printer->arena, comparison->unsampled_share_before),
           cf_percent(printer->arena, comparison->unsampled_share_after));
  if (fabs(comparison->work_ratio - 1) >= 0.005)
    CF_SAY(printer, "NEW did %.3g times the work of OLD; its figures are scaled to OLD's.",
           comparison->work_ratio);
  if (!comparison->has_misses)
    CF_SAY(printer, "Too few samples to estimate misses, so this rests on counts.");
  const struct cf_census *before = comparison->census_before;
  const struct cf_census *after = comparison->census_after;
  if (!before || !after)
    CF_SAY(printer, "Memory is not compared, since it was not measured in %s.",
           before  ? "NEW"
           : after ? "OLD"
                   : "either");
  else if (before->peak.bytes || after->peak.bytes)
    CF_SAY(printer, "The heap at its peak, not scaled to the work: %s.",
           cf_shown_memory_change(printer, &before->peak, &after->peak));
}

static const char *shown_cause(const struct cf_printer *printer,
                               const struct cf_struct_change *cause) {
  const struct cf_struct *record = cause->after->record;
  const char *name = cf_shown(printer, record->name, CF_PAGE_COLUMNS);
  struct cf_place place = record->place;
  if (!cause->layout.edit_count)
    return cf_format(printer->arena, "the padding or bases of %s changed (%s)", name,
                     cf_shown_line(printer, &place));
  const struct cf_field_edit *edit = cause->layout.edits;
  if (edit->after && edit->after->line)
    place.line = edit->after->line;
  return cf_format(printer->arena, "%s.%s at %s", name, shown_edit(printer, edit),
                   cf_shown_line(printer, &place));
}

static uint32_t print_regressions(const struct cf_printer *printer,
                                  const struct cf_comparison *comparison, double percent) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < comparison->change_count; i++) {
    const struct cf_struct_change *change = &comparison->changes[i];
    if (!cf_is_regression(comparison, change, percent))
      continue;
    count++;
    cf_text_printf(printer->out, "%sREGRESSION%s in %s: %s\n   cause: %s\n", printer->color.bad,
                   printer->color.plain,
                   cf_shown(printer, change->after->record->name, CF_PAGE_COLUMNS),
                   shown_cost(printer, comparison, &change->cost),
                   shown_cause(printer, cf_root_cause(comparison, change)));
  }
  return count;
}

/* `percent` is negative where there is no gate. Returns how many regressions there are. */
static uint32_t print_comparison(const struct cf_printer *printer,
                                 const struct cf_comparison *comparison, double percent) {
  print_heading(printer, comparison);
  print_times(printer, comparison);
  for (uint32_t i = 0; i < comparison->change_count; i++)
    print_change(printer, comparison, &comparison->changes[i]);
  cf_text_printf(printer->out, "\n");
  uint32_t count = percent < 0 ? 0 : print_regressions(printer, comparison, percent);
  cf_text_printf(printer->out, "SUMMARY: cachefrag: %s",
                 shown_cost(printer, comparison, &comparison->total));
  if (percent >= 0)
    cf_text_printf(printer->out, "; %s above %g%%",
                   count ? cf_counted(printer->arena, count, "regression") : "no regression",
                   percent);
  cf_text_printf(printer->out, "\n");
  return count;
}

int cf_diff_command(struct cf_arena *arena, int argc, char **argv) {
  static const struct option options[] = {{"fail-above", required_argument, NULL, FAIL_ABOVE},
                                          CF_CACHE_OPTIONS,
                                          CF_COLOR_OPTION,
                                          CF_HELP_OPTION,
                                          {0}};
  struct cf_shared_options shared = {
      .analysis = {.effort = CF_MEASURING_EFFORT, .measure_only = true}};
  double percent = -1;
  for (int option; (option = cf_next_option(argc, argv, ":h", options, help)) != -1;) {
    if (option == FAIL_ABOVE)
      percent = parse_percent(optarg);
    else
      cf_take_shared_option(arena, &shared, option);
  }
  if (argc - optind != 2)
    cf_fail("diff needs two profiles, OLD and NEW; 'cachefrag merge' makes one of many");

  const struct cf_analysis *before = cf_analyse_files(arena, argv + optind, 1, &shared);
  shared.analysis.cache = before->cache;
  const struct cf_analysis *after = cf_analyse_files(arena, argv + optind + 1, 1, &shared);
  struct cf_comparison comparison = cf_compare(arena, before, after);
  if (comparison.work_ratio == 0)
    cf_fail("%s and %s have no touched field in common, so they cannot be compared", argv[optind],
            argv[optind + 1]);

  bool has_color = cf_wants_color(shared.color, isatty(STDOUT_FILENO));
  struct cf_text out = {.arena = arena};
  struct cf_printer printer = {.arena = arena,
                               .out = &out,
                               .report = &(struct cf_report){.analysis = *after},
                               .color = cf_palette_for(has_color)};
  uint32_t regression_count = print_comparison(&printer, &comparison, percent);
  cf_write_output(NULL, out.bytes, out.size_bytes);
  return regression_count ? CF_EXIT_GATE_FAILED : CF_EXIT_DONE;
}

#include "report/time_text.h"

#include "support/numbers.h"

#include <inttypes.h>

/* Of a struct's misses. */
#define LEAST_SHOWN_LEVEL_SHARE 0.05
/* Of the run's time. */
#define LEAST_SHOWN_LINE_SHARE 0.02

enum { SHOWN_LINES = 3, NAME_COLUMNS = 32 };

const char *cf_shown_time_share(struct cf_arena *arena, double share) {
  return share >= CF_NOTABLE_TIME_SHARE ? cf_percent(arena, CF_MIN(share, 1)) : "-";
}

const char *cf_shown_duration(struct cf_arena *arena, double duration_ns) {
  if (duration_ns < 999.5e6)
    return cf_format(arena, "%" PRIu64 " ms", cf_whole_number(duration_ns / 1e6));
  return cf_format(arena, "%s s", cf_one_decimal(arena, duration_ns / 1e9));
}

static const char *why_not_measured(const struct cf_analysis *analysis) {
  if (analysis->basis != CF_BASIS_SAMPLES)
    return "that takes samples of the misses";
  if (analysis->timing == CF_TIMING_NO_CLOCK)
    return "the run had no usable clock";
  if (analysis->timing == CF_TIMING_TOO_SHORT)
    return "the run was too short";
  return "the profile is an older one, or timing is off";
}

void cf_print_run_time(const struct cf_printer *printer) {
  const struct cf_analysis *analysis = &printer->report->analysis;
  if (cf_shows_time(printer->report))
    CF_SAY(printer, "Waiting for memory takes %s of the run's %s of user CPU time.",
           cf_percent(printer->arena, analysis->waits.share),
           cf_shown_duration(printer->arena, analysis->user_ns));
  else if (analysis->struct_count)
    CF_SAY(printer, "Waiting time was not measured: %s.", why_not_measured(analysis));
}

void cf_print_waiting_lines(const struct cf_printer *printer) {
  struct cf_arena *arena = printer->arena;
  const struct cf_analysis *analysis = &printer->report->analysis;
  if (!cf_shows_time(printer->report) || printer->full)
    return;
  const struct cf_waits_for *waits = &analysis->waits;
  uint32_t count = 0;
  while (count < CF_MIN(waits->line_count, SHOWN_LINES) &&
         waits->lines[count].share >= LEAST_SHOWN_LINE_SHARE)
    count++;
  if (count)
    CF_SAY(printer, "These lines wait most, as a share of the run's time:");
  for (const struct cf_waiting_line *line = waits->lines; count--; line++)
    cf_text_printf(
        printer->out, "   %6s in %s, %s%s\n", cf_percent(arena, line->share),
        cf_shown_place(printer, &analysis->profile->sites[line->site].place),
        line->struct_index == CF_NONE ? "outside any struct" : "for ",
        line->struct_index == CF_NONE
            ? ""
            : cf_shown(printer, analysis->profile->structs[line->struct_index].name, NAME_COLUMNS));
}

static const char *shown_levels(struct cf_arena *arena, const struct cf_waits_for *waits) {
  static const char *const names[CF_LEVEL_COUNT] = {[CF_LEVEL_PREFETCHED] = "prefetched",
                                                    [CF_LEVEL_L2] = "L2",
                                                    [CF_LEVEL_L3] = "L3",
                                                    [CF_LEVEL_MEMORY] = "memory"};
  struct cf_text text = {.arena = arena};
  for (int level = 0; level < CF_LEVEL_COUNT; level++)
    if (waits->served_by[level] >= LEAST_SHOWN_LEVEL_SHARE)
      cf_text_printf(&text, "%s%s %s", text.size_bytes ? ", " : " Its misses: ",
                     cf_percent(arena, waits->served_by[level]), names[level]);
  return text.size_bytes ? cf_format(arena, "%s.", text.bytes) : "";
}

bool cf_may_gain_or_lose(const struct cf_report *report, const struct cf_struct_analysis *entry) {
  return cf_is_waited_for(report, entry) && entry->suggestion && entry->suggestion->may_slow_sweeps;
}

static const char *shown_gain(const struct cf_printer *printer,
                              const struct cf_struct_analysis *entry) {
  struct cf_arena *arena = printer->arena;
  double saving = cf_time_saving(entry);
  bool is_more_than_waiting =
      saving > entry->waits.share && entry->heap_time_saving >= CF_NOTABLE_TIME_SHARE;
  if (saving >= CF_NOTABLE_TIME_SHARE)
    return cf_format(arena, " The advice would save about %s of the time%s.",
                     cf_shown_time_share(arena, saving),
                     is_more_than_waiting ? ", as allocating gets cheaper too" : "");
  if (!entry->finding_count || !entry->avoidable_misses)
    return "";
  if (cf_may_gain_or_lose(printer->report, entry))
    return " The advice may save time or lose it.";
  return cf_format(arena, " %sThe advice saves no time%s: %s.", printer->color.bold,
                   printer->color.plain,
                   cf_is_waited_for(printer->report, entry) ? "the slow misses would remain"
                                                            : "its misses are cheap");
}

void cf_print_struct_time(const struct cf_printer *printer,
                          const struct cf_struct_analysis *entry) {
  if (cf_shows_time(printer->report) && (entry->has_misses || entry->waits.share > 0))
    CF_SAY(printer, "Waiting for it takes %s of the time.%s%s",
           cf_percent(printer->arena, entry->waits.share),
           printer->full ? shown_levels(printer->arena, &entry->waits) : "",
           shown_gain(printer, entry));
}

const char *cf_shown_time_saving(const struct cf_printer *printer) {
  const struct cf_analysis *analysis = &printer->report->analysis;
  if (!cf_shows_time(printer->report) || !printer->report->finding_count)
    return "";
  double saving = 0;
  bool is_uncertain = false;
  for (uint32_t i = 0; i < analysis->struct_count; i++) {
    saving += cf_time_saving(&analysis->structs[i]);
    is_uncertain |= cf_may_gain_or_lose(printer->report, &analysis->structs[i]);
  }
  for (uint32_t i = 0; i < analysis->loose_finding_count; i++)
    saving += analysis->loose_findings[i].time_saving;
  saving = cf_possible_time_saving(analysis, saving);
  if (saving < CF_NOTABLE_TIME_SHARE)
    return is_uncertain ? "; no sure gain in time" : "; no gain in time";
  return cf_format(printer->arena, "; about %s less time", cf_percent(printer->arena, saving));
}

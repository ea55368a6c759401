#include "report/report_text.h"

#include "analysis/trace/trace.h"
#include "report/answer_text.h"
#include "report/memory_text.h"
#include "report/proposal_text.h"
#include "report/sharing_text.h"
#include "report/spelling/paths.h"
#include "report/struct_text.h"
#include "report/time_text.h"
#include "support/numbers.h"
#include "support/sort.h"

#include <inttypes.h>

#define EXPLAINED_SHARE_OF_MISSES 0.1
#define EXPLAINED_SHARE_OF_TIME 0.05

enum {
  MAX_LINES = 120, /* two screens */
  MAX_LINES_WITHOUT_ADVICE = 80,
  LISTED_STRUCTS = 10,
  LISTED_AT_LEAST = 5,
  DESCRIBED_STRUCTS = 5,
  DESCRIBED_LOOSE_FINDINGS = 2,
  DESCRIBED_STRUCTS_LEFT = 2,
  NAME_COLUMNS = 36,
  NOTED_UNOPTIMISED_PERCENT = 25, /* less, as in a test's harness, hardly changes the advice */
};

struct totals {
  uint32_t advised_structs;
  uint64_t avoidable_misses;
  int64_t saved_bytes;
};

static struct totals add_up(const struct cf_analysis *analysis) {
  struct totals totals = {0};
  for (uint32_t i = 0; i < analysis->struct_count; i++) {
    const struct cf_struct_analysis *entry = &analysis->structs[i];
    if (!cf_has_advice(entry))
      continue;
    totals.advised_structs++;
    totals.avoidable_misses = cf_add_saturating(totals.avoidable_misses, entry->avoidable_misses);
    totals.saved_bytes += cf_bytes_saving(entry);
  }
  for (uint32_t i = 0; i < analysis->loose_finding_count; i++)
    totals.avoidable_misses =
        cf_add_saturating(totals.avoidable_misses, analysis->loose_findings[i].avoidable_misses);
  return totals;
}

static const char *words_for_no_advice(const struct cf_analysis *analysis) {
  return analysis->basis == CF_BASIS_CACHE_TOO_LARGE ? "cannot judge" : "nothing to do in";
}

static void print_headline(const struct cf_printer *printer, const struct totals *totals) {
  const struct cf_analysis *analysis = &printer->report->analysis;
  const char *structs = cf_counted(printer->arena, analysis->struct_count, "struct");
  bool has_no_advice = !totals->advised_structs && !analysis->loose_finding_count;
  if (printer->report->options.pid)
    cf_text_printf(printer->out, "==%u== ", printer->report->options.pid);
  cf_text_printf(printer->out,
                 "%scachefrag: ", has_no_advice ? printer->color.good : printer->color.bad);
  const char *verb = totals->advised_structs == 1 ? "wastes" : "waste";
  if (!totals->avoidable_misses && totals->saved_bytes > 0)
    cf_text_printf(printer->out, "%u of %s %s memory", totals->advised_structs, structs, verb);
  else if (totals->advised_structs)
    cf_text_printf(printer->out, "%u of %s %s cache lines", totals->advised_structs, structs,
                   totals->avoidable_misses ? verb : "may waste");
  else if (!has_no_advice)
    cf_text_printf(printer->out, "threads share cache lines needlessly");
  else if (analysis->struct_count)
    cf_text_printf(printer->out, "%s %s", words_for_no_advice(analysis), structs);
  else
    cf_text_printf(printer->out, "nothing to do: no field of any struct was touched");
  cf_text_printf(printer->out, "%s\n", printer->color.plain);
}

static void print_misses(const struct cf_printer *printer) {
  const struct cf_analysis *analysis = &printer->report->analysis;
  if (analysis->struct_count && analysis->basis == CF_BASIS_SAMPLES)
    CF_SAY(printer, "About %s of %s accesses miss an L1 cache of %u KiB with %u-byte lines.",
           cf_rounded(printer->arena, analysis->misses),
           cf_rounded(printer->arena, CF_MAX(analysis->accesses, analysis->misses)),
           analysis->cache.size_bytes >> 10, analysis->cache.line_bytes);
}

/* What would make the answer less than sure. */
static void print_basis(const struct cf_printer *printer) {
  const struct cf_analysis *analysis = &printer->report->analysis;
  uint32_t unfinished = 0;
  for (uint32_t i = 0; i < analysis->profile->process_count; i++)
    unfinished += !(analysis->profile->processes[i].header.flags &
                    (CF_PROCESS_EXITED | CF_PROCESS_INCOMPLETE));
  uint32_t incomplete = cf_incomplete_process_count(analysis->profile);
  if (analysis->struct_count && analysis->basis == CF_BASIS_TOO_FEW_SAMPLES)
    CF_SAY(printer, "Too few samples to estimate misses, so this rests on counts. A longer run "
                    "gives better advice.");
  if (analysis->struct_count && analysis->basis == CF_BASIS_NO_SAMPLES)
    CF_SAY(printer, "No samples (a very short run, or sampling is off), so this rests on counts.");
  if (analysis->basis == CF_BASIS_CACHE_TOO_LARGE)
    CF_SAY(printer,
           "The samples are too short to model a cache of %u KiB, so no misses are estimated and "
           "no order is sought. Ask for at most %u KiB.",
           analysis->cache.size_bytes >> 10, cf_largest_modelled_bytes(&analysis->cache) >> 10);
  if (unfinished && !printer->report->options.pid)
    CF_SAY(printer, "%s still running or ended abruptly; these are the counts so far.",
           analysis->profile->process_count == 1
               ? "The process is"
               : cf_format(printer->arena, "Of %u processes, %u %s",
                           analysis->profile->process_count, unfinished,
                           unfinished == 1 ? "is" : "are"));
  if (incomplete && !printer->report->options.pid)
    CF_SAY(printer,
           "Samples and counts are missing, so figures may be far too low: %s could not grow, "
           "perhaps on a full disk.",
           cf_counted(printer->arena, incomplete, "profile"));
}

/* The unit's level if it is below -O2, or null. The levels for size optimise as much as -O2. */
static const char *low_level_of(const struct cf_unit *unit) {
  const char *level = unit->argument_count ? "-O0" : "";
  for (uint32_t i = 0; i < unit->argument_count; i++)
    if (strncmp(unit->arguments[i], "-O", 2) == 0)
      level = unit->arguments[i];
  return strcmp(level, "-O0") == 0 || strcmp(level, "-O1") == 0 ? level : NULL;
}

/* Some builds give a compiler whose name they do not know a low level, and the samples are then not
 * of the code that ships. */
static void print_optimisation_note(const struct cf_printer *printer) {
  const struct cf_profile *profile = printer->report->analysis.profile;
  const struct cf_unit *busiest = NULL;
  double all_uses = 0;
  double low_uses = 0;
  for (uint32_t i = 0; i < profile->unit_count; i++) {
    const struct cf_unit *unit = &profile->units[i];
    all_uses += (double)unit->use_count;
    if (!unit->use_count || !low_level_of(unit))
      continue;
    low_uses += (double)unit->use_count;
    if (!busiest || unit->use_count > busiest->use_count)
      busiest = unit;
  }
  if (!busiest || printer->report->analysis.basis != CF_BASIS_SAMPLES ||
      100 * low_uses < NOTED_UNOPTIMISED_PERCENT * all_uses)
    return;
  const char *slash = strrchr(busiest->main_file, '/');
  CF_SAY(printer,
         "%.0f%% of the uses of fields are in code built below -O2, such as %s (%s). Profile at "
         "the level that you ship.",
         100 * low_uses / all_uses,
         cf_shown(printer, slash ? slash + 1 : busiest->main_file, NAME_COLUMNS),
         low_level_of(busiest));
}

/* The list has only the columns that its ranking or its advice rests on. */
struct list {
  uint32_t *indices;
  uint32_t count;
  size_t name_columns;
  bool has_counts, has_scores, has_misses, has_bytes;
};

static bool ranks_by_cost(const struct cf_report *report) {
  return report->options.ranking == CF_RANK_TIME || report->options.ranking == CF_RANK_MISSES;
}

/* It would only be in the way: nobody can edit it, and nobody needs to. */
static bool is_left_out(const struct cf_report *report, const struct cf_struct_analysis *entry) {
  return (entry->record->flags & CF_STRUCT_SYSTEM) && cf_costs_nothing(report, entry) &&
         ranks_by_cost(report) && !report->options.max_structs && !report->options.pattern_count;
}

static struct list make_list(const struct cf_printer *printer) {
  const struct cf_report *report = printer->report;
  const struct cf_analysis *analysis = &report->analysis;
  struct list list = {.name_columns = strlen("struct"),
                      .has_counts = analysis->basis != CF_BASIS_SAMPLES || !ranks_by_cost(report),
                      .has_scores = report->options.ranking == CF_RANK_SCORE,
                      .has_misses = analysis->basis == CF_BASIS_SAMPLES};
  uint32_t most = report->options.max_structs ? report->options.max_structs : LISTED_STRUCTS;
  uint32_t advised_left = 0;
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    advised_left += cf_has_advice(&analysis->structs[i]);
  for (uint32_t i = 0; i < analysis->struct_count && list.count < most; i++) {
    const struct cf_struct_analysis *entry = &analysis->structs[i];
    bool is_advised = cf_has_advice(entry);
    bool is_notable = is_advised || cf_is_waited_for(report, entry) || list.count < LISTED_AT_LEAST;
    /* Advice is sure of its place, however many structs rank above it. */
    bool takes_kept_place =
        !is_advised && ranks_by_cost(report) && list.count + advised_left >= most;
    advised_left -= is_advised;
    if (!report->options.max_structs &&
        (!is_notable || takes_kept_place || is_left_out(report, entry)))
      continue;
    CF_APPEND(printer->arena, list.indices, list.count, i);
    list.name_columns =
        CF_MAX(list.name_columns, cf_columns(cf_shown(printer, entry->record->name, NAME_COLUMNS)));
    list.has_bytes |= cf_bytes_saving(entry) >= CF_LEAST_SHOWN_BYTES;
  }
  return list;
}

static void print_list_row(const struct cf_printer *printer, const struct list *list,
                           uint32_t index) {
  struct cf_arena *arena = printer->arena;
  const struct cf_struct_analysis *entry = &printer->report->analysis.structs[index];
  bool advised = cf_has_advice(entry);
  int64_t saved_bytes = cf_bytes_saving(entry);
  cf_text_printf(
      printer->out, "%s%5u  %s", advised ? "" : printer->color.faint, index + 1,
      cf_padded(arena, cf_shown(printer, entry->record->name, NAME_COLUMNS), list->name_columns));
  if (list->has_counts)
    cf_text_printf(printer->out, " %6s", cf_rounded(arena, entry->count));
  if (list->has_scores)
    cf_text_printf(printer->out, " %6s", cf_rounded(arena, entry->difference_score));
  if (cf_shows_time(printer->report))
    cf_text_printf(printer->out, " %5s %5s", cf_shown_time_share(arena, entry->waits.share),
                   cf_shown_time_share(arena, cf_time_saving(entry)));
  if (list->has_misses)
    cf_text_printf(
        printer->out, " %6s %9s", entry->has_misses ? cf_rounded(arena, entry->misses) : "-",
        advised && entry->avoidable_misses ? cf_rounded(arena, entry->avoidable_misses) : "-");
  if (list->has_bytes)
    cf_text_printf(
        printer->out, " %8s",
        saved_bytes >= CF_LEAST_SHOWN_BYTES ? cf_shown_bytes(arena, (uint64_t)saved_bytes) : "-");
  cf_text_printf(printer->out, "  %s%s\n", cf_verdict(printer, entry),
                 advised ? "" : printer->color.plain);
}

static void print_list(const struct cf_printer *printer) {
  struct list list = make_list(printer);
  if (list.count < 2)
    return;
  cf_text_printf(printer->out, "\n%s    #  %s%s%s%s%s%s  what to do%s\n", printer->color.faint,
                 cf_padded(printer->arena, "struct", list.name_columns),
                 list.has_counts ? "  count" : "", list.has_scores ? "  score" : "",
                 cf_shows_time(printer->report) ? " waits saves" : "",
                 list.has_misses ? " misses avoidable" : "", list.has_bytes ? "    frees" : "",
                 printer->color.plain);
  for (uint32_t i = 0; i < list.count; i++)
    print_list_row(printer, &list, list.indices[i]);
}

static int best_rank_first(const void *left, const void *right, const void *context) {
  const struct cf_struct_analysis *structs = ((const struct cf_report *)context)->analysis.structs;
  return cf_best_advice_first(&structs[*(const uint32_t *)left - 1],
                              &structs[*(const uint32_t *)right - 1], context);
}

/* The list ranks by cost, but where space is short the descriptions put the best advice first. */
static void put_advice_first(struct cf_printer *printer) {
  const struct cf_report *ranked = printer->report;
  if (ranked->options.ranking != CF_RANK_TIME || ranked->options.max_structs || printer->full)
    return;
  uint32_t count = ranked->analysis.struct_count;
  uint32_t *ranks = CF_NEW(printer->arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++)
    ranks[i] = i + 1;
  cf_sort(printer->arena, ranks, count, sizeof *ranks, best_rank_first, ranked);
  struct cf_report *report = CF_NEW(printer->arena, struct cf_report, 1);
  *report = *ranked;
  report->options.ranking = CF_RANK_MISSES;
  report->analysis.structs = CF_NEW(printer->arena, struct cf_struct_analysis, count);
  for (uint32_t i = 0; i < count; i++)
    report->analysis.structs[i] = ranked->analysis.structs[ranks[i] - 1];
  printer->report = report;
  printer->ranks = ranks;
}

static uint32_t rank_of(const struct cf_printer *printer, uint32_t index) {
  return printer->ranks ? printer->ranks[index] : index + 1;
}

/* How many structs to describe, if they all fit. */
static uint32_t wanted_structs(const struct cf_report *report, const struct totals *totals) {
  uint32_t count = report->analysis.struct_count;
  if (report->options.max_structs)
    return CF_MIN(count, report->options.max_structs);
  if (report->options.pattern_count)
    return count;
  if (report->options.ranking == CF_RANK_MISSES &&
      (report->finding_count || totals->advised_structs))
    count = totals->advised_structs;
  return CF_MIN(count, DESCRIBED_STRUCTS);
}

static void print_loose_finding(const struct cf_printer *printer, uint32_t index) {
  cf_text_printf(printer->out, "\n%sOutside any struct%s\n", printer->color.bad,
                 printer->color.plain);
  CF_SAY(printer, "%sGive each thread's data its own cache line%s, with padding or alignas(%u).",
         printer->color.bold, printer->color.plain, printer->report->analysis.cache.line_bytes);
  cf_print_false_sharing(printer, &printer->report->analysis.loose_findings[index]);
}

static size_t line_count(const struct cf_text *text) {
  size_t count = 0;
  for (size_t i = 0; i < text->size_bytes; i++)
    count += text->bytes[i] == '\n';
  return count;
}

/* Where there is neither advice nor a table, the list has said all there is to say. */
static bool is_described(const struct cf_report *report, uint32_t index) {
  const struct cf_struct_analysis *entry = &report->analysis.structs[index];
  return index == 0 || report->options.max_structs || cf_has_advice(entry) ||
         cf_deserves_table(report, entry);
}

/* Prints structs and loose findings, worst first, while they fit; returns how many structs did.
 * Only the first `table_count` structs come with their tables. */
static uint32_t print_details(const struct cf_printer *printer, uint32_t struct_count,
                              uint32_t table_count, size_t max_lines) {
  const struct cf_analysis *analysis = &printer->report->analysis;
  uint32_t loose_count = analysis->loose_finding_count;
  if (max_lines != SIZE_MAX)
    loose_count = CF_MIN(loose_count, DESCRIBED_LOOSE_FINDINGS);
  uint32_t structs = 0;
  uint32_t loose = 0;
  while (structs < struct_count || loose < loose_count) {
    size_t start_bytes = printer->out->size_bytes;
    bool is_loose = loose < loose_count &&
                    (structs == struct_count || analysis->loose_findings[loose].avoidable_misses >
                                                    analysis->structs[structs].avoidable_misses);
    if (is_loose)
      print_loose_finding(printer, loose);
    else if (is_described(printer->report, structs))
      cf_print_struct(printer, &analysis->structs[structs], rank_of(printer, structs),
                      structs < table_count);
    if (max_lines != SIZE_MAX && structs + loose && line_count(printer->out) > max_lines) {
      printer->out->size_bytes = start_bytes;
      break;
    }
    loose += is_loose;
    structs += !is_loose;
  }
  return structs;
}

/* Later structs give up their tables so that more advice fits. The first does only if it must. */
static uint32_t print_details_to_fit(const struct cf_printer *printer, uint32_t struct_count,
                                     size_t max_lines) {
  const struct cf_struct_analysis *structs = printer->report->analysis.structs;
  size_t start_bytes = printer->out->size_bytes;
  for (uint32_t table_count = struct_count;; table_count--) {
    printer->out->size_bytes = start_bytes;
    uint32_t count = print_details(printer, struct_count, table_count, max_lines);
    bool wants_room = count < struct_count && table_count > 1 && cf_has_advice(&structs[count]) &&
                      printer->report->options.ranking == CF_RANK_MISSES;
    if (!table_count || (!wants_room && line_count(printer->out) <= max_lines))
      return count;
  }
}

/* What a struct without advice needs explaining for: the misses that its pins cost, or all its
 * misses if they cost much and changes were tried. */
static uint64_t unexplained_misses(const struct cf_analysis *analysis,
                                   const struct cf_struct_analysis *entry) {
  bool is_costly = entry->attempts[CF_FINDING_POOL].obstacle &&
                   (analysis->timing == CF_TIMING_MEASURED
                        ? entry->waits.share >= EXPLAINED_SHARE_OF_TIME
                        : cf_share(entry->misses, analysis->misses) >= EXPLAINED_SHARE_OF_MISSES);
  return is_costly && !entry->unpinned_layout ? entry->misses : cf_saving_without_pins(entry);
}

/* Of the structs after the first that have no advice, the one with the most of those; or CF_NONE.
 */
static uint32_t find_costliest_left(const struct cf_analysis *analysis, const uint32_t *taken,
                                    uint32_t taken_count) {
  uint32_t found = CF_NONE;
  uint64_t most_misses = 0;
  for (uint32_t i = 1; i < analysis->struct_count; i++) {
    uint64_t misses = unexplained_misses(analysis, &analysis->structs[i]);
    for (uint32_t k = 0; k < taken_count; k++)
      misses = taken[k] == i ? 0 : misses;
    if (misses > most_misses && !cf_has_advice(&analysis->structs[i]) &&
        !(analysis->structs[i].record->flags & CF_STRUCT_SYSTEM)) {
      found = i;
      most_misses = misses;
    }
  }
  return found;
}

/* A struct without advice ranks low, so the costliest get a place at the end.
 * This prints those from index `first` on, while they fit. */
static void print_structs_left(const struct cf_printer *printer, uint32_t first, size_t max_lines) {
  const struct cf_analysis *analysis = &printer->report->analysis;
  uint32_t indices[DESCRIBED_STRUCTS_LEFT];
  for (uint32_t i = 0; i < DESCRIBED_STRUCTS_LEFT; i++) {
    indices[i] = find_costliest_left(analysis, indices, i);
    if (indices[i] == CF_NONE || indices[i] < first)
      continue;
    size_t start_bytes = printer->out->size_bytes;
    cf_print_struct(printer, &analysis->structs[indices[i]], rank_of(printer, indices[i]), false);
    if (line_count(printer->out) > max_lines)
      printer->out->size_bytes = start_bytes;
  }
}

static void print_structs(const struct cf_printer *printer, uint32_t struct_count,
                          size_t max_lines) {
  if (max_lines == SIZE_MAX) {
    print_details(printer, struct_count, struct_count, max_lines);
    return;
  }
  struct cf_printer trial = *printer;
  trial.out = &(struct cf_text){.arena = printer->arena};
  print_structs_left(&trial, 0, max_lines / 4);
  uint32_t count = print_details_to_fit(printer, struct_count, max_lines - line_count(trial.out));
  print_structs_left(printer, count, max_lines);
}

static void print_whole_run(const struct cf_printer *printer) {
  size_t start_bytes = printer->out->size_bytes;
  cf_text_printf(printer->out, "\n%sThe whole run%s\n", printer->color.bold, printer->color.plain);
  size_t heading_end_bytes = printer->out->size_bytes;
  cf_print_waiting_lines(printer);
  if (cf_shows_time(printer->report))
    print_misses(printer);
  cf_print_unowned_misses(printer);
  cf_print_memory(printer);
  if (printer->out->size_bytes == heading_end_bytes)
    printer->out->size_bytes = start_bytes;
}

static void print_hint(const struct cf_printer *printer, const char *hint) {
  cf_text_printf(printer->out, "%s%s%s\n", printer->color.faint, hint, printer->color.plain);
}

static void print_hints(const struct cf_printer *printer, const char *project_folder) {
  const struct cf_report_options *options = &printer->report->options;
  if (!printer->report->analysis.struct_count)
    return;
  if (project_folder &&
      cf_all_paths_start_at(printer->arena, printer->report->analysis.profile, project_folder))
    print_hint(printer, cf_format(printer->arena, "Paths start at %s",
                                  cf_shown(printer, project_folder, CF_PAGE_COLUMNS)));
  if (printer->full)
    return;
  if (options->pid && !options->profile_count)
    print_hint(printer, "CACHEFRAG_OPTIONS=profile=PROFILE saves a profile.");
  print_hint(printer, cf_format(printer->arena,
                                "`cachefrag report --struct=NAME %s` shows any struct in full.",
                                cf_profile_words(printer->arena, printer->report)));
}

static void print_summary(const struct cf_printer *printer, const struct totals *totals) {
  struct cf_arena *arena = printer->arena;
  const struct cf_report *report = printer->report;
  uint32_t loose_count = report->analysis.loose_finding_count;
  cf_text_printf(printer->out, "SUMMARY: cachefrag: ");
  if (totals->advised_structs)
    cf_text_printf(printer->out, "%s%s", cf_counted(arena, totals->advised_structs, "struct"),
                   loose_count ? " and " : "");
  if (loose_count)
    cf_text_printf(printer->out, "%s of false sharing outside structs",
                   cf_counted(arena, loose_count, "case"));
  if (!totals->advised_structs && !loose_count)
    cf_text_printf(printer->out, "%s %s", words_for_no_advice(&report->analysis),
                   cf_counted(arena, report->analysis.struct_count, "struct"));
  else if (totals->avoidable_misses)
    cf_text_printf(printer->out, ", %s of %s L1 misses avoidable",
                   cf_rounded(arena, totals->avoidable_misses),
                   cf_rounded(arena, CF_MAX(report->analysis.misses, totals->avoidable_misses)));
  else if (totals->saved_bytes <= 0)
    cf_text_printf(printer->out, " to improve, going by counts alone");
  if (totals->saved_bytes >= CF_LEAST_SHOWN_BYTES)
    cf_text_printf(printer->out, ", %s to save",
                   cf_shown_bytes(arena, (uint64_t)totals->saved_bytes));
  cf_text_printf(printer->out, "%s", cf_shown_time_saving(printer));
  if (report->suppressed_count)
    cf_text_printf(printer->out, " (%s suppressed)",
                   cf_counted(arena, report->suppressed_count, "finding"));
  cf_text_printf(printer->out, "\n");
}

static void print_opening(const struct cf_printer *printer, const struct totals *totals) {
  print_headline(printer, totals);
  print_basis(printer);
  print_optimisation_note(printer);
  if (!cf_shows_time(printer->report))
    print_misses(printer);
  cf_print_run_time(printer);
  cf_print_answer(printer);
}

/* For all that stands before the ending. */
static size_t room_in_lines(const struct cf_report *report, const struct totals *totals,
                            const struct cf_text *ending) {
  if (report->options.pattern_count || report->options.max_structs)
    return SIZE_MAX;
  bool is_brief = !totals->advised_structs && !report->finding_count && ranks_by_cost(report);
  return (is_brief ? MAX_LINES_WITHOUT_ADVICE : MAX_LINES) - line_count(ending);
}

void cf_report_text(struct cf_text *out, const struct cf_report *report) {
  struct cf_arena *arena = out->arena;
  struct cf_report relative = *report;
  const char *project_folder =
      report->options.strip_path_prefix ? NULL : cf_project_folder(arena, report->analysis.profile);
  if (project_folder)
    relative.options.strip_path_prefix = cf_anchored_prefix(arena, project_folder);
  struct totals totals = add_up(&report->analysis);
  struct cf_text text = {.arena = arena};
  struct cf_printer printer = {.arena = arena,
                               .out = &text,
                               .report = &relative,
                               .color = cf_palette_for(report->options.color),
                               .full = report->options.pattern_count != 0};
  print_opening(&printer, &totals);
  if (report->options.ranking == CF_RANK_MEMORY && report->analysis.profile->census)
    cf_print_memory_list(&printer);
  else
    print_list(&printer);

  /* The ending is written first, so that the structs can have the room that is left. */
  struct cf_printer ending = printer;
  ending.out = &(struct cf_text){.arena = arena};
  print_whole_run(&ending);
  cf_text_printf(ending.out, "\n");
  print_hints(&ending, project_folder);
  print_summary(&ending, &totals);

  put_advice_first(&printer);
  uint32_t struct_count = wanted_structs(printer.report, &totals);
  printer.evidence = cf_evidence_gather(arena, &printer.report->analysis, struct_count,
                                        report->options.symbolizer);
  print_structs(&printer, struct_count, room_in_lines(report, &totals, ending.out));
  cf_text_append(out, text.bytes, text.size_bytes);
  cf_text_append(out, ending.out->bytes, ending.out->size_bytes);
}

#include "report/report_text.h"

#include "analysis/trace/trace.h"
#include "report/memory_text.h"
#include "report/proposal_text.h"
#include "report/sharing_text.h"
#include "report/struct_text.h"
#include "report/time_text.h"
#include "support/numbers.h"

#include <inttypes.h>

#define EXPLAINED_SHARE_OF_MISSES 0.1
#define EXPLAINED_SHARE_OF_TIME 0.05

enum {
  MAX_LINES = 120, /* two screens */
  MAX_LINES_WITHOUT_ADVICE = 60,
  CLOSING_LINES = 5,
  LISTED_STRUCTS = 10,
  LISTED_AT_LEAST = 5,
  DESCRIBED_STRUCTS = 5,
  DESCRIBED_LOOSE_FINDINGS = 2,
  DESCRIBED_STRUCTS_LEFT = 2,
  NAME_COLUMNS = 32,
  NOTED_UNOPTIMISED_PERCENT = 25, /* less, as in a test's harness, hardly changes the advice */
};

struct totals {
  uint32_t advised_structs;
  uint64_t avoidable_misses;
  int64_t saved_bytes;
  bool has_suggestion;
  bool has_larger_edit; /* one that `apply` makes only where it is allowed to */
};

static struct totals add_up(const struct cf_analysis *analysis) {
  struct totals totals = {0};
  for (uint32_t i = 0; i < analysis->struct_count; i++) {
    const struct cf_struct_analysis *entry = &analysis->structs[i];
    if (!cf_has_advice(entry))
      continue;
    totals.advised_structs++;
    totals.avoidable_misses = cf_add_saturating(totals.avoidable_misses, entry->avoidable_misses);
    totals.has_suggestion |= entry->suggestion != NULL;
    totals.saved_bytes += cf_bytes_saving(entry);
    for (uint32_t k = 0; k < entry->finding_count; k++) {
      const struct cf_finding *finding = &entry->findings[k];
      totals.has_larger_edit |= finding->pool || finding->align || finding->split;
    }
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

static void print_basis(const struct cf_printer *printer) {
  const struct cf_analysis *analysis = &printer->report->analysis;
  uint32_t unfinished = 0;
  uint32_t incomplete = 0;
  for (uint32_t i = 0; i < analysis->profile->process_count; i++) {
    unfinished += !(analysis->profile->processes[i].header.flags & CF_PROCESS_EXITED);
    incomplete += !!(analysis->profile->processes[i].header.flags & CF_PROCESS_INCOMPLETE);
  }
  if (analysis->struct_count && analysis->basis == CF_BASIS_SAMPLES)
    CF_SAY(printer, "About %s of %s accesses miss an L1 cache of %u KiB with %u-byte lines.",
           cf_rounded(printer->arena, analysis->misses),
           cf_rounded(printer->arena, CF_MAX(analysis->accesses, analysis->misses)),
           analysis->cache.size_bytes >> 10, analysis->cache.line_bytes);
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
    CF_SAY(printer, "Some counts are missing: %s could not grow, perhaps on a full disk.",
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

static void print_list_row(const struct cf_printer *printer, uint32_t index, size_t name_columns) {
  struct cf_arena *arena = printer->arena;
  const struct cf_struct_analysis *entry = &printer->report->analysis.structs[index];
  bool advised = cf_has_advice(entry);
  cf_text_printf(
      printer->out, "%s%5u  %s %6s %6s", advised ? "" : printer->color.faint, index + 1,
      cf_padded(arena, cf_shown(printer, entry->record->name, NAME_COLUMNS), name_columns),
      cf_rounded(arena, entry->count), cf_rounded(arena, entry->difference_score));
  if (printer->report->analysis.basis == CF_BASIS_SAMPLES)
    cf_text_printf(
        printer->out, " %6s %9s", entry->has_misses ? cf_rounded(arena, entry->misses) : "-",
        advised && entry->avoidable_misses ? cf_rounded(arena, entry->avoidable_misses) : "-");
  if (cf_shows_time(printer->report))
    cf_text_printf(printer->out, " %5s %5s", cf_shown_time_share(arena, entry->waits.share),
                   cf_shown_time_share(arena, cf_time_saving(entry)));
  cf_text_printf(printer->out, "  %s%s\n", cf_verdict(printer, entry),
                 advised ? "" : printer->color.plain);
}

static void print_list(const struct cf_printer *printer, const struct totals *totals) {
  const struct cf_analysis *analysis = &printer->report->analysis;
  uint32_t most = printer->report->options.max_structs;
  uint32_t notable_count = totals->advised_structs;
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    notable_count += !cf_has_advice(&analysis->structs[i]) &&
                     cf_is_waited_for(printer->report, &analysis->structs[i]);
  if (!most)
    most = CF_MIN(CF_MAX(notable_count, LISTED_AT_LEAST), LISTED_STRUCTS);
  uint32_t count = CF_MIN(analysis->struct_count, most);
  if (count < 2)
    return;
  size_t name_columns = strlen("struct");
  for (uint32_t i = 0; i < count; i++)
    name_columns =
        CF_MAX(name_columns,
               cf_columns(cf_shown(printer, analysis->structs[i].record->name, NAME_COLUMNS)));
  cf_text_printf(printer->out, "\n%s    #  %s  count  score%s%s  what to do%s\n",
                 printer->color.faint, cf_padded(printer->arena, "struct", name_columns),
                 analysis->basis == CF_BASIS_SAMPLES ? " misses avoidable" : "",
                 cf_shows_time(printer->report) ? " waits saves" : "", printer->color.plain);
  for (uint32_t i = 0; i < count; i++)
    print_list_row(printer, i, name_columns);
}

/* The list ranks by time, but where space is short the descriptions put advice first. */
static void put_advice_first(struct cf_printer *printer) {
  const struct cf_report *ranked = printer->report;
  if (ranked->options.ranking != CF_RANK_TIME || ranked->options.max_structs || printer->full)
    return;
  uint32_t count = ranked->analysis.struct_count;
  struct cf_report *report = CF_NEW(printer->arena, struct cf_report, 1);
  uint32_t *ranks = CF_NEW(printer->arena, uint32_t, count);
  *report = *ranked;
  report->options.ranking = CF_RANK_MISSES;
  report->analysis.structs = CF_NEW(printer->arena, struct cf_struct_analysis, count);
  uint32_t next = 0;
  for (int has_advice = 1; has_advice >= 0; has_advice--)
    for (uint32_t i = 0; i < count; i++)
      if (cf_has_advice(&ranked->analysis.structs[i]) == has_advice) {
        report->analysis.structs[next] = ranked->analysis.structs[i];
        ranks[next++] = i + 1;
      }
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
      (report->finding_count || totals->has_suggestion))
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

/* Prints structs and loose findings, worst first, while they fit; returns how many structs did.
 * Only the first `with_evidence_count` structs come with their fields and source lines. */
static uint32_t print_details(const struct cf_printer *printer, uint32_t struct_count,
                              uint32_t with_evidence_count, size_t max_lines) {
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
    else
      cf_print_struct(printer, &analysis->structs[structs], rank_of(printer, structs),
                      structs < with_evidence_count);
    if (max_lines != SIZE_MAX && structs + loose && line_count(printer->out) > max_lines) {
      printer->out->size_bytes = start_bytes;
      break;
    }
    loose += is_loose;
    structs += !is_loose;
  }
  return structs;
}

/* Later structs give up their evidence so that more advice fits. */
static uint32_t print_details_to_fit(const struct cf_printer *printer, uint32_t struct_count,
                                     size_t max_lines) {
  const struct cf_struct_analysis *structs = printer->report->analysis.structs;
  size_t start_bytes = printer->out->size_bytes;
  for (uint32_t with_evidence_count = struct_count;; with_evidence_count--) {
    printer->out->size_bytes = start_bytes;
    uint32_t count = print_details(printer, struct_count, with_evidence_count, max_lines);
    if (count == struct_count || with_evidence_count == 1 || !cf_has_advice(&structs[count]) ||
        printer->report->options.ranking != CF_RANK_MISSES)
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
    if (misses > most_misses && !cf_has_advice(&analysis->structs[i])) {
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

/* Returns how many of the first structs it describes. */
static uint32_t print_structs(const struct cf_printer *printer, uint32_t struct_count,
                              size_t max_lines) {
  if (max_lines == SIZE_MAX)
    return print_details_to_fit(printer, struct_count, max_lines);
  struct cf_printer trial = *printer;
  trial.out = &(struct cf_text){.arena = printer->arena};
  print_structs_left(&trial, 0, max_lines / 2);
  uint32_t count = print_details_to_fit(printer, struct_count, max_lines - line_count(trial.out));
  print_structs_left(printer, count, max_lines);
  return count;
}

static void print_step(const struct cf_printer *printer, const char *step) {
  cf_text_printf(printer->out, "%s%s%s\n", printer->color.faint, step, printer->color.plain);
}

static void print_next_steps(const struct cf_printer *printer, const struct totals *totals,
                             uint32_t described_structs) {
  if (printer->full)
    return;
  const struct cf_report_options *options = &printer->report->options;
  bool has_more = described_structs < printer->report->analysis.struct_count;
  if ((totals->has_suggestion || totals->has_larger_edit || has_more) && options->pid &&
      !options->has_profile)
    print_step(printer, "CACHEFRAG_OPTIONS=profile=PROFILE saves a profile.");
  if (totals->has_larger_edit)
    print_step(printer, "`cachefrag apply --allow=all PROFILE` makes the patch, as far as it can.");
  else if (totals->has_suggestion)
    print_step(printer, "`cachefrag apply PROFILE` makes the patch.");
  if (has_more)
    print_step(printer, "`cachefrag report --struct=NAME PROFILE` shows any struct in full.");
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

void cf_report_text(struct cf_text *out, const struct cf_report *report) {
  struct cf_text text = {.arena = out->arena};
  struct totals totals = add_up(&report->analysis);
  struct cf_printer printer = {.arena = out->arena,
                               .out = &text,
                               .report = report,
                               .color = cf_palette_for(report->options.color),
                               .full = report->options.pattern_count != 0};
  struct cf_printer details = printer;
  put_advice_first(&details);
  uint32_t struct_count = wanted_structs(details.report, &totals);
  details.evidence = cf_evidence_gather(out->arena, &details.report->analysis, struct_count,
                                        report->options.symbolizer);
  size_t max_lines = MAX_LINES - CLOSING_LINES;
  if (printer.full || report->options.max_structs)
    max_lines = SIZE_MAX;
  else if (!totals.advised_structs && !report->finding_count &&
           details.report->options.ranking == CF_RANK_MISSES)
    max_lines = MAX_LINES_WITHOUT_ADVICE - CLOSING_LINES;

  print_headline(&printer, &totals);
  print_basis(&printer);
  print_optimisation_note(&printer);
  cf_print_run_time(&printer);
  cf_print_memory(&printer);
  if (report->options.ranking == CF_RANK_MEMORY && report->analysis.profile->census)
    cf_print_memory_list(&printer);
  else
    print_list(&printer, &totals);
  cf_print_unowned_misses(&printer);
  uint32_t described_structs = print_structs(&details, struct_count, max_lines);
  cf_text_printf(&text, "\n");
  print_next_steps(&printer, &totals, described_structs);
  print_summary(&printer, &totals);
  cf_text_append(out, text.bytes, text.size_bytes);
}

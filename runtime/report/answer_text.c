#include "report/answer_text.h"

#include "report/memory_text.h"
#include "report/proposal_text.h"
#include "report/struct_text.h"
#include "report/suggestion_text.h"
#include "report/time_text.h"
#include "support/numbers.h"
#include "support/printable.h"
#include "support/shell.h"

/* Of the program's misses. */
#define LEAST_SHOWN_SHARE 0.01
#define MOST_SHARE 0.5

enum { LABEL_COLUMNS = 14, NAME_COLUMNS = 48, LONGEST_OPTION_BYTES = 60 };

struct gain {
  double time_share; /* 0 unless it was measured and is notable */
  int64_t bytes;     /* likewise; negative for a cost */
  uint64_t misses;
  bool may_gain_or_lose;
};

static struct gain notable_gain(const struct cf_report *report, double time_share, int64_t bytes,
                                uint64_t misses) {
  bool saves_time = cf_shows_time(report) && time_share >= CF_NOTABLE_TIME_SHARE;
  bool changes_memory = bytes >= CF_LEAST_SHOWN_BYTES || bytes <= -CF_LEAST_SHOWN_BYTES;
  return (struct gain){.time_share =
                           saves_time ? cf_possible_time_saving(&report->analysis, time_share) : 0,
                       .bytes = changes_memory ? bytes : 0,
                       .misses = misses};
}

static struct gain gain_of(const struct cf_report *report, const struct cf_struct_analysis *entry) {
  struct gain gain =
      notable_gain(report, cf_time_saving(entry), cf_bytes_saving(entry), entry->avoidable_misses);
  gain.may_gain_or_lose = cf_may_gain_or_lose(report, entry);
  return gain;
}

static struct gain loose_gain(const struct cf_report *report, const struct cf_finding *finding) {
  return notable_gain(report, finding->time_saving, 0, finding->avoidable_misses);
}

static int larger_first(const struct cf_report *report, struct gain a, struct gain b) {
  int by_time = CF_COMPARE(b.time_share, a.time_share);
  int by_memory = CF_COMPARE(CF_MAX(b.bytes, 0), CF_MAX(a.bytes, 0));
  int by_misses = CF_COMPARE(b.misses, a.misses);
  if (by_time)
    return by_time;
  return by_memory && (cf_shows_time(report) || !by_misses) ? by_memory : by_misses;
}

int cf_best_advice_first(const void *left, const void *right, const void *context) {
  if (!cf_has_advice(left) || !cf_has_advice(right))
    return CF_COMPARE(cf_has_advice(right), cf_has_advice(left));
  return larger_first(context, gain_of(context, left), gain_of(context, right));
}

/* A command stays on one line, so that it can be pasted. */
static void print_command(const struct cf_printer *printer, const char *label, const char *text) {
  cf_text_printf(printer->out, "%*s%s%-*s%s%s\n", CF_INDENT_COLUMNS, "", printer->color.bold,
                 LABEL_COLUMNS, label, printer->color.plain, text);
}

static void print_item(const struct cf_printer *printer, const char *label, const char *text) {
  enum { INDENT_COLUMNS = CF_INDENT_COLUMNS + LABEL_COLUMNS };
  struct cf_printer wrapper = *printer;
  wrapper.out = &(struct cf_text){.arena = printer->arena};
  cf_print_wrapped(&wrapper, INDENT_COLUMNS, text);
  wrapper.out->bytes[wrapper.out->size_bytes - 1] = '\0';
  print_command(printer, label, wrapper.out->bytes + INDENT_COLUMNS);
}

static const char *shown_struct(const struct cf_printer *printer, const struct cf_struct *record) {
  return cf_format(printer->arena, "%s %s (%s)", cf_struct_keyword(record),
                   cf_shown(printer, record->name, NAME_COLUMNS),
                   cf_shown_line(printer, &record->place));
}

static void print_gain(const struct cf_printer *printer, struct gain gain) {
  struct cf_arena *arena = printer->arena;
  double miss_share = cf_share(gain.misses, printer->report->analysis.misses);
  const char *savings[3];
  size_t count = 0;
  if (gain.time_share > 0)
    savings[count++] = cf_format(arena, "about %s less time", cf_percent(arena, gain.time_share));
  if (gain.bytes > 0)
    savings[count++] =
        cf_format(arena, "%s less memory", cf_shown_bytes(arena, (uint64_t)gain.bytes));
  if (gain.misses && (miss_share >= LEAST_SHOWN_SHARE || !count))
    savings[count++] = cf_format(arena, "%s fewer L1 misses", cf_percent(arena, miss_share));
  struct cf_text text = {.arena = arena};
  cf_text_printf(&text, "%s", count ? savings[0] : "a gain that this run cannot estimate");
  for (size_t i = 1; i < count; i++)
    cf_text_printf(&text, "%s%s", i + 1 < count ? ", " : " and ", savings[i]);
  if (gain.bytes < 0)
    cf_text_printf(&text, ", for %s more memory", cf_shown_bytes(arena, (uint64_t)-gain.bytes));
  if (count && !cf_shows_time(printer->report))
    cf_text_printf(&text, "; the gain in time is unknown");
  else if (count && gain.time_share == 0)
    cf_text_printf(&text, ", but no %sgain in time", gain.may_gain_or_lose ? "sure " : "");
  print_item(printer, "Expect", text.bytes);
}

/* Empty where no other struct has advice, or where the name would not paste well. */
static const char *struct_option(const struct cf_printer *printer, const struct cf_struct *record) {
  const struct cf_analysis *analysis = &printer->report->analysis;
  const char *name = record->name;
  uint32_t advised_count = 0;
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    advised_count += cf_has_advice(&analysis->structs[i]);
  if (!printer->full && (advised_count == 1 || strlen(name) > LONGEST_OPTION_BYTES))
    return "";
  if (strcmp(cf_printable(printer->arena, name), name) != 0)
    return "";
  return cf_format(printer->arena, " --struct=%s", cf_shell_word(printer->arena, name));
}

/* Says whether `cachefrag apply` can try any of the struct's changes. */
static bool print_patch_command(const struct cf_printer *printer,
                                const struct cf_struct_analysis *entry) {
  struct cf_text allowed = {.arena = printer->arena};
  bool can_reorder = entry->suggestion && !cf_is_edited_by_hand(printer->arena, entry);
  bool can_patch = can_reorder;
  bool needs_hand = entry->suggestion && !can_reorder;
  cf_text_append(&allowed, "", 0);
  for (uint32_t i = 0; i < entry->finding_count; i++) {
    const struct cf_finding *finding = &entry->findings[i];
    bool needs_allow =
        finding->pool || finding->align || (finding->split && !cf_is_split_by_hand(entry->record));
    bool is_patched = needs_allow || (finding->padded_element_bytes && !finding->is_array_pinned) ||
                      (can_reorder && cf_needs_order(finding) && !finding->is_array_pinned);
    if (needs_allow)
      cf_text_printf(&allowed, "%s%s",
                     allowed.size_bytes ? "," : " --allow=", cf_finding_kind_name(finding->kind));
    can_patch |= is_patched;
    needs_hand |= !is_patched;
  }
  if (!can_patch)
    return false;
  const struct cf_report_options *options = &printer->report->options;
  bool is_saved = !options->pid || options->profile_count;
  if (!is_saved)
    print_item(printer, "To patch", "run the program with CACHEFRAG_OPTIONS=profile=PROFILE, then");
  print_command(printer, is_saved ? "To patch" : "",
                cf_format(printer->arena, "cachefrag apply%s%s %s > layout.diff", allowed.bytes,
                          struct_option(printer, entry->record),
                          cf_profile_words(printer->arena, printer->report)));
  if (needs_hand)
    print_item(printer, "", "and make the rest of the change by hand");
  return true;
}

static void print_steps_by_hand(const struct cf_printer *printer) {
  print_item(printer, "To patch", "make the change by hand, as its description says");
  print_command(printer, "To prove", "cachefrag compare OLD_COMMAND NEW_COMMAND");
}

static void print_struct_answer(const struct cf_printer *printer,
                                const struct cf_struct_analysis *entry) {
  print_item(printer, "Change first",
             cf_format(printer->arena, "%s: %s", shown_struct(printer, entry->record),
                       cf_verdict(printer, entry)));
  print_gain(printer, gain_of(printer->report, entry));
  if (print_patch_command(printer, entry))
    print_command(printer, "To prove", "cachefrag tune --build=COMMAND --run=COMMAND");
  else
    print_steps_by_hand(printer);
}

static void print_loose_answer(const struct cf_printer *printer, const struct cf_finding *finding) {
  const struct cf_site *site = &printer->report->analysis.profile->sites[finding->sides[0].site];
  print_item(printer, "Change first",
             cf_format(printer->arena, "%s (used at %s): give each thread its own cache line",
                       *site->variable ? cf_shown(printer, site->variable, NAME_COLUMNS)
                                       : "memory outside any struct",
                       cf_shown_line(printer, &site->place)));
  print_gain(printer, loose_gain(printer->report, finding));
  print_steps_by_hand(printer);
}

/* Null if none costs anything. */
static const struct cf_struct_analysis *find_costliest(const struct cf_report *report) {
  const struct cf_struct_analysis *costliest = NULL;
  for (uint32_t i = 0; i < report->analysis.struct_count; i++) {
    const struct cf_struct_analysis *entry = &report->analysis.structs[i];
    if (!cf_costs_nothing(report, entry) &&
        (!costliest || (cf_shows_time(report) ? entry->waits.share > costliest->waits.share
                                              : entry->misses > costliest->misses)))
      costliest = entry;
  }
  return costliest;
}

static void print_why_left(const struct cf_printer *printer,
                           const struct cf_struct_analysis *costliest) {
  CF_SAY(printer, "The costliest is %s, but %s.", shown_struct(printer, costliest->record),
         cf_why_to_leave(printer->report, costliest));
}

/* Advice that saves no time must not hide where the time goes. */
static void print_cost_beside(const struct cf_printer *printer,
                              const struct cf_struct_analysis *best) {
  const struct cf_report *report = printer->report;
  const struct cf_struct_analysis *costliest = find_costliest(report);
  if (!costliest || cf_has_advice(costliest) || !cf_is_waited_for(report, costliest) ||
      gain_of(report, best).time_share > 0)
    return;
  cf_text_printf(printer->out, "\n");
  print_why_left(printer, costliest);
}

static void print_no_answer(const struct cf_printer *printer) {
  const struct cf_report *report = printer->report;
  const struct cf_struct_analysis *costliest = find_costliest(report);
  if (costliest)
    print_why_left(printer, costliest);
  else
    CF_SAY(printer, "No struct costs enough to be worth a change.");
  double unowned_share = cf_share(report->analysis.unowned_misses, report->analysis.misses);
  if (unowned_share > MOST_SHARE)
    CF_SAY(printer, "Most misses (%s) are on memory of no known struct.",
           cf_percent(printer->arena, unowned_share));
}

void cf_print_answer(const struct cf_printer *printer) {
  const struct cf_report *report = printer->report;
  const struct cf_analysis *analysis = &report->analysis;
  const struct cf_struct_analysis *best = NULL;
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    if (cf_has_advice(&analysis->structs[i]) &&
        (!best || cf_best_advice_first(&analysis->structs[i], best, report) < 0))
      best = &analysis->structs[i];
  const struct cf_finding *loose = analysis->loose_finding_count ? analysis->loose_findings : NULL;
  if (best || loose)
    cf_text_printf(printer->out, "\n");
  if (loose &&
      (!best || larger_first(report, loose_gain(report, loose), gain_of(report, best)) < 0)) {
    print_loose_answer(printer, loose);
  } else if (best) {
    print_struct_answer(printer, best);
    print_cost_beside(printer, best);
  } else if (analysis->basis == CF_BASIS_SAMPLES && analysis->struct_count && !printer->full) {
    print_no_answer(printer);
  }
}

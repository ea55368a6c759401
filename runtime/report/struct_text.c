#include "report/struct_text.h"

#include "analysis/advice/thresholds.h"
#include "report/field_table.h"
#include "report/memory_text.h"
#include "report/pin_text.h"
#include "report/proposal_text.h"
#include "report/sharing_text.h"
#include "report/suggestion_text.h"
#include "report/time_text.h"
#include "support/numbers.h"

#include <inttypes.h>

#define LEAST_SHOWN_SHARE 0.02

enum {
  SHOWN_LINES = 3,
  FULLY_SHOWN_LINES = 20,
  SHOWN_SHARING = 2,
  SHOWN_FIELDS = 4,
  SHOWN_HOT_FIELDS = 6,
  NAME_COLUMNS = 72,
};

static bool is_wholly_pinned(const struct cf_struct *record) {
  for (uint32_t i = 0; i < record->pin_count; i++) {
    const struct cf_pin *pin = &record->pins[i];
    if (pin->kind != CF_PIN_ORDER && pin->kind != CF_PIN_SIZE && pin->first == 0 &&
        pin->last + 1 == record->member_count)
      return true;
  }
  return false;
}

/* No order is sought for such a struct. */
static bool seldom_misses(const struct cf_report *report, const struct cf_struct_analysis *entry) {
  return !entry->has_misses ||
         cf_share(entry->misses, report->analysis.misses) < MIN_CANDIDATE_SHARE_OF_ALL;
}

/* It only seems to miss seldom. */
static bool is_hardly_sampled(const struct cf_report *report,
                              const struct cf_struct_analysis *entry) {
  return seldom_misses(report, entry) &&
         (double)entry->possible_misses >=
             CF_MAX(NOTABLE_MISSES, MIN_CANDIDATE_SHARE_OF_ALL * (double)report->analysis.misses);
}

bool cf_costs_nothing(const struct cf_report *report, const struct cf_struct_analysis *entry) {
  if (report->analysis.basis != CF_BASIS_SAMPLES || cf_has_advice(entry) ||
      entry->unpinned_layout || entry->contended_field_count)
    return false;
  return cf_shows_time(report) ? !cf_is_waited_for(report, entry) : seldom_misses(report, entry);
}

bool cf_deserves_table(const struct cf_report *report, const struct cf_struct_analysis *entry) {
  enum cf_ranking ranking = report->options.ranking;
  if (report->options.pattern_count)
    return true;
  if (entry->record->flags & CF_STRUCT_SYSTEM)
    return false;
  return (ranking != CF_RANK_TIME && ranking != CF_RANK_MISSES) || !cf_costs_nothing(report, entry);
}

const char *cf_why_to_leave(const struct cf_report *report,
                            const struct cf_struct_analysis *entry) {
  const struct cf_struct *record = entry->record;
  if (cf_map_find(&report->suppressed_structs, record->id) != CF_MAP_ABSENT)
    return "its findings are suppressed";
  if (record->flags & CF_STRUCT_SYSTEM)
    return "a system header defines it";
  if (record->flags & CF_STRUCT_UNION)
    return "a union has no order";
  if (record->flags & CF_STRUCT_IRREGULAR)
    return "no other layout can be predicted";
  if (entry->unpinned_layout)
    return "pins forbid a better order";
  if (is_wholly_pinned(record))
    return "its order is pinned";
  if (report->analysis.basis == CF_BASIS_CACHE_TOO_LARGE)
    return "no order was sought for so large a cache";
  if (report->analysis.basis == CF_BASIS_SAMPLES && seldom_misses(report, entry)) {
    if (entry->is_small_part)
      return "its misses count for the struct around it";
    if (is_hardly_sampled(report, entry))
      return "it was hardly sampled";
    return entry->may_have_long_copies ? "it seldom misses, unless in long copies"
                                       : "it seldom misses";
  }
  if (entry->is_overlaid)
    return "no order is tried in a union or raw storage";
  for (uint32_t i = 0; i < record->pin_count; i++)
    if (record->pins[i].kind != CF_PIN_LAST && record->pins[i].kind != CF_PIN_SIZE)
      return "its pins allow no clearly better order";
  return entry->attempts[CF_FINDING_SPLIT].obstacle ? "no change is clearly better"
                                                    : "no order is clearly better";
}

const char *cf_verdict(const struct cf_printer *printer, const struct cf_struct_analysis *entry) {
  if (entry->finding_count)
    return cf_remedies(printer->arena, entry);
  if (cf_has_advice(entry))
    return "reorder its fields";
  return cf_format(printer->arena, "leave it: %s", cf_why_to_leave(printer->report, entry));
}

static void print_advice(const struct cf_printer *printer, const struct cf_struct_analysis *entry) {
  struct cf_arena *arena = printer->arena;
  char *verdict = cf_arena_string(arena, cf_verdict(printer, entry));
  verdict[0] += 'A' - 'a';
  const char *gain = "";
  if (cf_bytes_saving(entry) > 0 &&
      cf_share(entry->avoidable_misses, printer->report->analysis.misses) < LEAST_SHOWN_SHARE)
    gain = cf_format(arena, " to save %s at the heap's peak",
                     cf_shown_bytes(arena, (uint64_t)cf_bytes_saving(entry)));
  else if (cf_has_advice(entry) && entry->avoidable_misses)
    gain = cf_format(
        arena, " to avoid %s of its %s L1 misses (%s of the program's)",
        cf_rounded(arena, entry->avoidable_misses),
        cf_rounded(arena, CF_MAX(entry->misses, entry->avoidable_misses)),
        cf_percent(arena, cf_share(entry->avoidable_misses, printer->report->analysis.misses)));
  else if (cf_has_advice(entry))
    gain = ", going by its counts alone";
  else if (entry->has_misses && !is_hardly_sampled(printer->report, entry))
    gain = cf_format(arena, ". It has %s L1 misses", cf_rounded(arena, entry->misses));
  CF_SAY(printer, "%s%s%s%s.", printer->color.bold, verdict, printer->color.plain, gain);
}

/* Explains an order that gains little on the profiled machine. */
static void print_usual_cache(const struct cf_printer *printer,
                              const struct cf_struct_analysis *entry) {
  const struct cf_finding *finding = cf_find_finding(entry, CF_FINDING_HOT_COLD);
  if (finding && finding->usual_cache_avoidable_misses / 2 > finding->avoidable_misses)
    CF_SAY(printer, "On the many machines whose L1 cache has %s, the new order avoids %s misses.",
           cf_shown_bytes(printer->arena, CF_USUAL_CACHE_BYTES),
           cf_rounded(printer->arena, finding->usual_cache_avoidable_misses));
}

static void print_visit(const struct cf_printer *printer, const struct cf_struct_analysis *entry) {
  struct cf_arena *arena = printer->arena;
  if (entry->has_misses)
    CF_SAY(printer, "A visit touches %s lines where %s would do, and uses %s of the bytes fetched.",
           cf_one_decimal(arena, entry->lines_per_visit),
           cf_one_decimal(arena, entry->fewest_lines_per_visit),
           cf_percent(arena, entry->used_share));
}

static void print_table(const struct cf_printer *printer, const struct cf_struct_analysis *entry) {
  struct cf_arena *arena = printer->arena;
  const struct cf_struct *record = entry->record;
  cf_text_printf(printer->out, "\n");
  cf_print_field_table(printer, entry);
  if (record->whole_loads || record->whole_stores)
    CF_SAY(printer, "Whole objects add %s loads and %s stores.",
           cf_rounded(arena, record->whole_loads), cf_rounded(arena, record->whole_stores));
  if (entry->difference_score &&
      (printer->full || printer->report->options.ranking == CF_RANK_SCORE))
    CF_SAY(printer, "Its hot/cold boundaries add up to a difference score of %s.",
           cf_rounded(arena, entry->difference_score));
  cf_text_printf(printer->out, "\n");
}

static void print_source_line(const struct cf_printer *printer, const char *label, uint32_t index,
                              double share, const struct cf_place *place) {
  if (index && share < LEAST_SHOWN_SHARE && !printer->full)
    return;
  cf_text_printf(printer->out, "   %-11s %4s in %s\n", index ? "" : label,
                 cf_percent(printer->arena, share), cf_shown_place(printer, place));
}

static void print_source_lines(const struct cf_printer *printer,
                               const struct cf_struct_analysis *entry, uint32_t most) {
  const struct cf_site *sites = printer->report->analysis.profile->sites;
  const struct cf_struct *record = entry->record;
  const struct cf_waits_for *waits = &entry->waits;
  uint32_t waiting_count =
      cf_is_waited_for(printer->report, entry) ? CF_MIN(waits->line_count, most) : 0;
  for (uint32_t i = 0; i < waiting_count; i++)
    print_source_line(printer, "Waited most", i, waits->lines[i].share / waits->share,
                      &sites[waits->lines[i].site].place);
  uint32_t missing_count = entry->has_misses ? CF_MIN(entry->miss_site_count, most) : 0;
  for (uint32_t i = 0; (printer->full || !waiting_count) && i < missing_count; i++)
    print_source_line(printer, "Missed most", i,
                      cf_share(entry->miss_sites[i].misses, entry->misses),
                      &sites[entry->miss_sites[i].site].place);
  for (uint32_t i = 0; (printer->full || !missing_count) && i < CF_MIN(record->line_count, most);
       i++)
    print_source_line(printer, "Used most", i, cf_share(record->lines[i].count, entry->count),
                      &record->lines[i].place);
}

static bool names_a_caller(const struct cf_named_stack *stack) {
  for (uint32_t i = 1; i < stack->frame_count; i++)
    if (*stack->frames[i].place.function)
      return true;
  return false;
}

static void print_missing_stack(const struct cf_printer *printer,
                                const struct cf_struct_analysis *entry) {
  const struct cf_finding *finding = cf_find_finding(entry, CF_FINDING_HOT_COLD);
  const struct cf_named_stack *stack =
      finding ? cf_evidence_of_misses(&printer->evidence, entry, finding) : NULL;
  if (stack && (printer->full ? stack->frame_count > 1 : names_a_caller(stack))) {
    CF_SAY(printer, "Hottest missing stack:");
    cf_print_stack(printer, stack);
  }
}

static void print_sharing(const struct cf_printer *printer,
                          const struct cf_struct_analysis *entry) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < entry->finding_count; i++)
    if (entry->findings[i].kind == CF_FINDING_FALSE_SHARING &&
        (count++ < SHOWN_SHARING || printer->full))
      cf_print_false_sharing(printer, &entry->findings[i]);
  if (count > SHOWN_SHARING && !printer->full)
    CF_SAY(printer, "It has %s of false sharing.",
           cf_counted(printer->arena, count - SHOWN_SHARING, "more case"));
  if (entry->contended_field_count)
    CF_SAY(printer, "Threads truly contend for %s; no layout helps there.",
           cf_shown_fields(printer, entry->record, entry->contended_fields,
                           entry->contended_field_count, SHOWN_FIELDS));
}

/* False sharing brings its own evidence, so source lines would only repeat it. */
static bool needs_source_lines(const struct cf_printer *printer,
                               const struct cf_struct_analysis *entry) {
  return printer->full || !cf_find_finding(entry, CF_FINDING_FALSE_SHARING) ||
         cf_find_finding(entry, CF_FINDING_HOT_COLD);
}

static void print_evidence(const struct cf_printer *printer,
                           const struct cf_struct_analysis *entry) {
  print_visit(printer, entry);
  cf_print_struct_memory(printer, entry);
  print_table(printer, entry);
  print_sharing(printer, entry);
  if (!needs_source_lines(printer, entry))
    return;
  print_source_lines(printer, entry, printer->full ? FULLY_SHOWN_LINES : SHOWN_LINES);
  cf_print_allocation_sites(printer, entry->record);
  print_missing_stack(printer, entry);
}

static void print_brief_evidence(const struct cf_printer *printer,
                                 const struct cf_struct_analysis *entry) {
  const struct cf_finding *hot_cold = cf_find_finding(entry, CF_FINDING_HOT_COLD);
  if (hot_cold || cf_find_finding(entry, CF_FINDING_SPLIT))
    print_visit(printer, entry);
  if (hot_cold && hot_cold->field_count)
    CF_SAY(printer, "Its hot fields are %s.",
           cf_shown_fields(printer, entry->record, hot_cold->fields, hot_cold->field_count,
                           SHOWN_HOT_FIELDS));
  if (cf_bytes_saving(entry) >= CF_LEAST_SHOWN_BYTES)
    cf_print_struct_memory(printer, entry);
  print_sharing(printer, entry);
  if (needs_source_lines(printer, entry) && !cf_costs_nothing(printer->report, entry))
    print_source_lines(printer, entry, 1);
}

void cf_print_struct(const struct cf_printer *printer, const struct cf_struct_analysis *entry,
                     uint32_t rank, bool has_room_for_table) {
  const struct cf_struct *record = entry->record;
  bool has_table = has_room_for_table && cf_deserves_table(printer->report, entry);
  cf_text_printf(printer->out, "\n%s#%u %s %s%s  %s  %s\n",
                 cf_has_advice(entry) ? printer->color.bad : printer->color.bold, rank,
                 cf_struct_keyword(record), cf_shown(printer, record->name, NAME_COLUMNS),
                 printer->color.plain, cf_shown_line(printer, &record->place),
                 cf_counted(printer->arena, record->size_bytes, "byte"));
  print_advice(printer, entry);
  print_usual_cache(printer, entry);
  cf_print_struct_time(printer, entry);
  if (has_table)
    print_evidence(printer, entry);
  else
    print_brief_evidence(printer, entry);
  if (entry->suggestion)
    cf_print_suggestion(printer, entry);
  cf_print_proposals(printer, entry, !has_table);
  if (printer->full || !(record->flags & CF_STRUCT_SYSTEM))
    cf_print_pins(printer, entry);
  if (printer->full || !cf_has_advice(entry))
    cf_print_attempts(printer, entry);
}

#include "analysis/advice/count_advice.h"

#include "analysis/advice/thresholds.h"
#include "analysis/layout/layout.h"
#include "analysis/visits/counted_visits.h"
#include "analysis/visits/usage.h"
#include "support/numbers.h"

/* The lines that the visits touch in an object that starts on a line. */
static double count_lines(struct cf_arena *arena, const struct cf_visits *visits,
                          const struct cf_suggestion *layout, uint32_t line_bytes) {
  return cf_cost(cf_cost_model_new(arena, visits, line_bytes, visits->visit_count),
                 layout->placements);
}

static double fewest_lines(const struct cf_visits *visits, uint32_t line_bytes) {
  double lines = 0;
  for (uint32_t i = 0; i < visits->visit_count; i++) {
    uint64_t bytes = 0;
    for (uint32_t index = 0; index < visits->piece_count; index++) {
      const struct cf_piece *piece = &visits->pieces[index];
      if (visits->visits[i].uses[index] && !piece->is_middle &&
          !(visits->record->members[piece->member].flags & CF_MEMBER_BIT_FIELD))
        bytes += piece->end_bytes - piece->start_bytes;
    }
    uint64_t visit_lines = CF_MAX((bytes + line_bytes - 1) / line_bytes, 1);
    lines += visits->visits[i].weight * (double)visit_lines;
  }
  return lines;
}

static void advise(const struct cf_adviser *adviser, struct cf_arena *scratch,
                   struct cf_struct_analysis *analysis, uint64_t instructions) {
  const struct cf_struct *record = analysis->record;
  uint32_t line_bytes = adviser->analysis->cache.line_bytes;
  struct cf_visits visits = cf_visits_from_counts(scratch, record, line_bytes);
  if (!visits.visit_count)
    return;
  double present = count_lines(scratch, &visits, cf_layout_present(scratch, record), line_bytes);
  double enough = present * (1 - MIN_SHARE_OF_LINES);
  if (fewest_lines(&visits, line_bytes) > enough)
    return;
  struct cf_suggestion *layout =
      cf_search_struct(adviser, scratch, &visits, false, 0, instructions).layout;
  double lines = layout ? count_lines(scratch, &visits, layout, line_bytes) : present;
  if (lines > enough)
    return;
  struct cf_suggestion *unpadded =
      cf_without_end_padding(adviser, scratch, cf_struct_index(adviser, analysis), layout);
  analysis->suggestion = unpadded ? unpadded : layout;
  analysis->avoidable_line_uses = cf_whole_number(present - lines);
  struct cf_finding finding =
      cf_hot_cold_finding(adviser->arena, record, cf_field_shares(scratch, &visits));
  finding.order = analysis->suggestion;
  CF_APPEND(adviser->arena, analysis->findings, analysis->finding_count, finding);
}

static bool is_worth_a_look(const struct cf_adviser *adviser,
                            const struct cf_struct_analysis *analysis) {
  const struct cf_struct *record = analysis->record;
  return analysis->count >= MIN_STRUCT_COUNT && record->size_bytes <= CF_MAX_OBJECT_BYTES &&
         record->size_bytes > adviser->analysis->cache.line_bytes && cf_layout_is_advisable(record);
}

void cf_advise_from_counts(const struct cf_adviser *adviser,
                           struct cf_struct_analysis *const *structs, uint32_t count) {
  double all_counts = 0;
  for (uint32_t i = 0; i < count; i++)
    if (is_worth_a_look(adviser, structs[i]))
      all_counts += (double)structs[i]->count;
  struct cf_arena scratch = cf_arena_scratch(adviser->arena);
  uint32_t looked_at = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (!is_worth_a_look(adviser, structs[i]))
      continue;
    /* Half of the time is shared evenly, and half goes to the busy. */
    double share = ((double)structs[i]->count / all_counts + 1.0 / count) / 2;
    advise(
        adviser, &scratch, structs[i],
        (uint64_t)CF_MIN(COUNT_SEARCH_INSTRUCTIONS * share, MAX_COUNT_SEARCH_STRUCT_INSTRUCTIONS) *
            adviser->effort);
    if (++looked_at % STRUCTS_PER_RELEASE == 0)
      cf_arena_release(&scratch);
    cf_report_progress(adviser, i + 1, count);
  }
  cf_arena_release(&scratch);
}

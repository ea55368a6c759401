#include "analysis/advice/advice.h"

#include "analysis/layout/layout.h"
#include "support/numbers.h"

enum { MIN_KINDS = 64, MAX_KINDS = 1024, WORK_PER_KIND = 220 * 1000 };

uint32_t cf_struct_index(const struct cf_adviser *adviser,
                         const struct cf_struct_analysis *analysis) {
  return (uint32_t)(analysis->record - adviser->analysis->profile->structs);
}

static struct cf_suggestion *copy_layout(struct cf_arena *arena, const struct cf_struct *record,
                                         const struct cf_suggestion *layout) {
  struct cf_suggestion *copy = CF_NEW(arena, struct cf_suggestion, 1);
  *copy = *layout;
  copy->placements = CF_NEW(arena, struct cf_placement, record->member_count);
  memcpy(copy->placements, layout->placements, record->member_count * sizeof *copy->placements);
  return copy;
}

struct cf_search_result cf_search_struct(const struct cf_adviser *adviser, struct cf_arena *scratch,
                                         const struct cf_visits *visits, bool may_shrink,
                                         uint64_t work) {
  const struct cf_struct *record = visits->record;
  uint32_t index = (uint32_t)(record - adviser->analysis->profile->structs);
  uint32_t line_bytes = adviser->analysis->cache.line_bytes;
  struct cf_moves moves = cf_moves_new(scratch, record);
  moves.may_shrink = may_shrink;
  moves.keeps_data_end = adviser->nestings[index].is_extended;
  uint32_t max_kinds = (uint32_t)CF_MIN(CF_MAX(work / WORK_PER_KIND, MIN_KINDS), MAX_KINDS);
  struct cf_goal goal = {
      .moves = &moves,
      .model = cf_cost_model_new(scratch, visits, line_bytes, max_kinds / 32 * 32),
      .line_bytes = line_bytes,
  };
  goal.pairs = cf_sharing_pairs(adviser->sharing, index, &goal.pair_count);
  struct cf_search_result result = cf_search(scratch, &goal, work);
  if (result.layout) {
    /* The search keeps the rules by itself; a slip must still never reach a user. */
    cf_layout_place(record, result.layout);
    bool is_safe = result.layout->size_bytes <= record->size_bytes &&
                   cf_layout_honours_pins(scratch, record, result.layout);
    result.layout = is_safe ? copy_layout(adviser->arena, record, result.layout) : NULL;
  }
  return result;
}

void cf_report_progress(const struct cf_adviser *adviser, uint32_t done, uint32_t total) {
  if (adviser->progress)
    adviser->progress(adviser->progress_context, done, total);
}

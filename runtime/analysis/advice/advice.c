#include "analysis/advice/advice.h"

#include "analysis/advice/thresholds.h"
#include "analysis/layout/layout.h"
#include "support/numbers.h"

uint32_t cf_struct_index(const struct cf_adviser *adviser,
                         const struct cf_struct_analysis *analysis) {
  return (uint32_t)(analysis->record - adviser->analysis->profile->structs);
}

struct cf_search_result cf_search_struct(const struct cf_adviser *adviser, struct cf_arena *scratch,
                                         const struct cf_visits *visits, bool may_shrink,
                                         uint64_t instructions) {
  return cf_search_with_pins(adviser, scratch, visits, visits->record, may_shrink, instructions);
}

struct cf_search_result cf_search_with_pins(const struct cf_adviser *adviser,
                                            struct cf_arena *scratch,
                                            const struct cf_visits *visits,
                                            const struct cf_struct *record, bool may_shrink,
                                            uint64_t instructions) {
  uint32_t index = (uint32_t)(visits->record - adviser->analysis->profile->structs);
  uint32_t line_bytes = adviser->analysis->cache.line_bytes;
  struct cf_constraints constraints = cf_constraints_new(scratch, record);
  constraints.may_shrink = may_shrink;
  constraints.keeps_data_end = adviser->nestings[index].is_extended;
  uint32_t max_patterns =
      (uint32_t)CF_MIN(CF_MAX(instructions / INSTRUCTIONS_PER_PATTERN, MIN_PATTERNS), MAX_PATTERNS);
  struct cf_goal goal = {
      .constraints = &constraints,
      .model = cf_cost_model_new(scratch, visits, line_bytes,
                                 max_patterns / CF_PATTERNS_PER_VECTOR * CF_PATTERNS_PER_VECTOR),
      .line_bytes = line_bytes,
  };
  goal.pairs = cf_sharing_pairs(adviser->sharing, index, &goal.pair_count);
  struct cf_search_result result = cf_search(scratch, &goal, instructions);
  if (result.layout) {
    /* The search keeps to the constraints. This separate check keeps a fault in it from users. */
    cf_layout_place(record, result.layout);
    bool is_safe = result.layout->size_bytes <= record->size_bytes &&
                   cf_layout_honours_pins(scratch, record, result.layout);
    result.layout = is_safe ? cf_layout_copy(adviser->arena, record, result.layout) : NULL;
  }
  return result;
}

void cf_report_progress(const struct cf_adviser *adviser, uint32_t done, uint32_t total) {
  if (adviser->progress)
    adviser->progress(adviser->progress_context, done, total);
}

#include "analysis/advice/advice.h"

#include "analysis/advice/thresholds.h"
#include "analysis/layout/layout.h"
#include "analysis/layout/resizing.h"
#include "analysis/search/heap_shifts.h"
#include "support/numbers.h"

uint32_t cf_struct_index(const struct cf_adviser *adviser,
                         const struct cf_struct_analysis *analysis) {
  return (uint32_t)(analysis->record - adviser->analysis->profile->structs);
}

/* The share of these visits' misses that the layout saves; negative for a loss. */
static double saved_share(struct cf_arena *arena, const struct cf_visits *visits,
                          const struct cf_suggestion *layout, uint32_t line_bytes) {
  struct cf_cost_model *model = cf_cost_model_new(arena, visits, line_bytes, visits->visit_count);
  double present = cf_cost(model, cf_layout_present(arena, visits->record)->placements);
  return present > 0 ? 1 - cf_layout_misses(model, visits->record, layout) / present : 0;
}

static bool holds_on_shifted_heaps(struct cf_arena *arena, const struct cf_visits *visits,
                                   const struct cf_heap_shifts *shifts,
                                   const struct cf_suggestion *layout) {
  for (uint32_t steps = 1; !shifts->are_unlikely && steps < shifts->count; steps++) {
    struct cf_visits shifted = cf_shift_visits(arena, visits, shifts, steps);
    if (saved_share(arena, &shifted, layout, shifts->line_bytes) <
        -MAX_SHIFTED_LOSS_SHARE_OF_STRUCT)
      return false;
  }
  return true;
}

struct cf_search_result cf_search_struct(const struct cf_adviser *adviser, struct cf_arena *scratch,
                                         const struct cf_visits *visits, bool may_shrink,
                                         double least_saving, uint64_t instructions) {
  return cf_search_with_pins(adviser, scratch, visits, visits->record, may_shrink, least_saving,
                             instructions);
}

struct cf_search_result cf_search_with_pins(const struct cf_adviser *adviser,
                                            struct cf_arena *scratch,
                                            const struct cf_visits *visits,
                                            const struct cf_struct *record, bool may_shrink,
                                            double least_saving, uint64_t instructions) {
  uint32_t index = (uint32_t)(visits->record - adviser->analysis->profile->structs);
  uint32_t line_bytes = adviser->analysis->cache.line_bytes;
  struct cf_constraints constraints = cf_constraints_new(scratch, record);
  constraints.may_shrink = may_shrink;
  constraints.keeps_data_end = adviser->nestings[index].is_extended;
  uint32_t max_patterns =
      (uint32_t)CF_MIN(CF_MAX(instructions / INSTRUCTIONS_PER_PATTERN, MIN_PATTERNS), MAX_PATTERNS);
  struct cf_visits priced = cf_add_cost_of_room(scratch, visits);
  struct cf_heap_shifts shifts = cf_find_heap_shifts(visits, line_bytes);
  struct cf_visits mixed = cf_mix_shifts(scratch, &priced, &shifts);
  struct cf_goal goal = {
      .constraints = &constraints,
      .model = cf_cost_model_new(scratch, &mixed, line_bytes,
                                 max_patterns / CF_PATTERNS_PER_VECTOR * CF_PATTERNS_PER_VECTOR),
      .line_bytes = line_bytes,
      .least_saving = least_saving,
  };
  goal.pairs = cf_sharing_pairs(adviser->sharing, index, &goal.pair_count);
  struct cf_search_result result = cf_search(scratch, &goal, instructions);
  if (result.layout) {
    /* The search keeps to the constraints. This separate check keeps a fault in it from users. */
    cf_layout_place(record, result.layout);
    bool is_safe = result.layout->size_bytes <= record->size_bytes &&
                   cf_layout_honours_pins(scratch, record, result.layout);
    bool is_good = is_safe && holds_on_shifted_heaps(scratch, &priced, &shifts, result.layout);
    result.layout = is_good ? cf_layout_copy(adviser->arena, record, result.layout) : NULL;
  }
  return result;
}

bool cf_is_shared_by_threads(const struct cf_adviser *adviser, uint32_t struct_index) {
  const struct cf_sharing_summary *summary = &adviser->sharing->summary;
  for (uint32_t i = 0; i < summary->conflict_count; i++)
    if (summary->conflicts[i].structs[0] == struct_index ||
        summary->conflicts[i].structs[1] == struct_index)
      return true;
  for (uint32_t i = 0; i < summary->contended_field_count; i++)
    if (summary->contended_fields[i].struct_index == struct_index)
      return true;
  return false;
}

enum cf_obstacle cf_obstacle_to_resizing(const struct cf_adviser *adviser, struct cf_arena *scratch,
                                         uint32_t struct_index, uint64_t size_bytes) {
  struct cf_resizing resizing =
      cf_resize(scratch, adviser->analysis->profile, adviser->nestings, struct_index, size_bytes);
  if (!resizing.is_allowed)
    return CF_OBSTACLE_HOLDER_PINNED;
  for (uint32_t i = 0; i < resizing.count; i++) {
    uint32_t pair_count = 0;
    cf_sharing_pairs(adviser->sharing, resizing.structs[i].struct_index, &pair_count);
    if (pair_count || cf_is_shared_by_threads(adviser, resizing.structs[i].struct_index))
      return CF_OBSTACLE_THREADS;
  }
  return CF_OBSTACLE_NONE;
}

struct cf_suggestion *cf_without_end_padding(const struct cf_adviser *adviser,
                                             struct cf_arena *scratch, uint32_t struct_index,
                                             const struct cf_suggestion *layout) {
  const struct cf_struct *record = &adviser->analysis->profile->structs[struct_index];
  if (!layout->padding_after_bytes || adviser->nestings[struct_index].is_extended)
    return NULL;
  struct cf_suggestion *unpadded = cf_layout_copy(adviser->arena, record, layout);
  unpadded->padding_after_bytes = 0;
  cf_layout_place(record, unpadded);
  return cf_layout_honours_pins(scratch, record, unpadded) &&
                 !cf_obstacle_to_resizing(adviser, scratch, struct_index, unpadded->size_bytes)
             ? unpadded
             : NULL;
}

void cf_report_progress(const struct cf_adviser *adviser, uint32_t done, uint32_t total) {
  if (adviser->progress)
    adviser->progress(adviser->progress_context, done, total);
}

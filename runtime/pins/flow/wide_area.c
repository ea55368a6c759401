#include "pins/flow/wide_area.h"

enum {
  /* Fewer steps take little time, even if hundreds of structs repeat them. */
  MIN_AREA_STEPS = 15000,
  /* A trace that only brushes the area must not be taken to reach all of it. */
  MIN_STEPS_BEFORE_ENTERING = 2000,
};

static uint64_t key_of(struct cf_trace_step step) {
  return (uint64_t)cf_trace_state_bits(step.state) << 32 | step.node;
}

bool cf_wide_area_enter(struct cf_wide_area *area, const struct cf_tracer *tracer,
                        struct cf_trace_step step) {
  if (tracer->mixed_step_count < MIN_STEPS_BEFORE_ENTERING ||
      cf_map_find(&area->followed, key_of(step)) == CF_MAP_ABSENT)
    return false;
  if (!area->entered_from)
    area->entered_from = tracer->origin;
  return true;
}

/* Of a copy, a use counts only if its length could be the struct's size. */
static bool could_pin(const struct cf_graph *graph, const struct cf_use *use,
                      struct cf_trace_state state) {
  bool is_at_element = state.position == CF_AT_START || state.position == CF_AT_OTHER_ELEMENT;
  if (use->fact == CF_FACT_VIEW)
    return !state.is_copy && state.is_indirect == (bool)(use->flags & CF_ADDRESS_INDIRECT) &&
           ((is_at_element && !state.in_allocator) || use->flags & CF_ADDRESS_HOLDER);
  if (use->fact != CF_FACT_BYTES || state.is_indirect)
    return false;
  bool may_have_size =
      graph->nodes[use->length_node].holds_a_size || use->call || use->flags & CF_BYTES_LITERAL;
  if (state.is_copy)
    return may_have_size && use->bytes_use != CF_BYTES_MOVED;
  return may_have_size || is_at_element || use->bytes_use == CF_BYTES_FREED;
}

static void list_uses(struct cf_wide_area *area, struct cf_graph *graph,
                      struct cf_trace_step step) {
  struct cf_arena *arena = graph->program->arena;
  uint32_t *listed = cf_map_entry(arena, &area->listed, key_of(step));
  if (*listed != CF_MAP_ABSENT)
    return;
  *listed = 0;
  step.state.has_passed_slot = true;
  for (uint32_t i = graph->nodes[step.node].first_use; i; i = graph->uses[i].next)
    if (could_pin(graph, &graph->uses[i], step.state))
      CF_APPEND(arena, area->uses, area->use_count,
                (struct cf_area_use){&graph->uses[i], step.state});
}

void cf_wide_area_extend(struct cf_wide_area *area, const struct cf_tracer *tracer) {
  if (tracer->mixed_step_count < MIN_AREA_STEPS)
    return;
  struct cf_graph *graph = tracer->graph;
  for (uint32_t i = 0; i < tracer->step_count; i++) {
    struct cf_trace_step step = tracer->steps[i];
    if (step.state.trust != CF_TRUST_MIXED)
      continue;
    if (!cf_trace_returned_from(tracer, step))
      *cf_map_entry(graph->program->arena, &area->followed, key_of(step)) = 0;
    if (graph->nodes[step.node].first_use)
      list_uses(area, graph, step);
  }
}

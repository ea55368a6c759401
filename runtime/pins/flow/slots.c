#include "pins/flow/slots.h"

/* How far a conversion is looked for, as in `char *p = (char *)object; return p + offset`. */
enum { MAX_STEPS_BACK = 4 };

static bool was_converted(const struct cf_graph *graph, uint32_t node, int steps) {
  if (steps == 0 || graph->nodes[node].is_slot || graph->nodes[node].parameter)
    return false;
  for (uint32_t i = graph->nodes[node].first_in; i; i = graph->edges[i].next_in) {
    const struct cf_edge *edge = &graph->edges[i];
    bool is_local =
        edge->kind == CF_FLOW_SAME || edge->kind == CF_FLOW_SHIFT || edge->kind == CF_FLOW_MOVE;
    if (edge->kind == CF_FLOW_BYTES || (is_local && was_converted(graph, edge->from, steps - 1)))
      return true;
  }
  return false;
}

bool cf_is_erased_text(const struct cf_graph *graph, const struct cf_use *use) {
  return use->bytes_use == CF_BYTES_ERASED && !was_converted(graph, use->node, MAX_STEPS_BACK);
}

/* A third kind of address need not go on: the first two have marked all that lies beyond. */
static bool add_content(uint64_t *content, uint64_t kind) {
  bool had_several = *content == CF_SEVERAL_KINDS;
  *content = *content == 0 || *content == kind ? kind : CF_SEVERAL_KINDS;
  return !had_several;
}

static bool enter_slot(struct cf_tracer *tracer, struct cf_node *slot,
                       struct cf_trace_state *state) {
  const struct cf_use *origin = tracer->origin;
  slot->holds_objects |= !state->is_indirect;
  if (origin->fact == CF_FACT_BYTES) {
    slot->holds_text = true;
    return true;
  }
  if (slot->slot_flags & (CF_SLOT_BYTES | CF_SLOT_TYPED))
    return false;
  return add_content(origin->fact == CF_FACT_ADDRESS ? &slot->structs : &slot->members,
                     cf_kind_of_address(origin));
}

static bool cross(struct cf_tracer *tracer, const struct cf_edge *edge,
                  struct cf_trace_state *state) {
  state->has_passed_slot = true; /* where each address comes from does not matter here */
  /* A result that does not come from the arguments goes to all callers, as a slot's value does. */
  if (edge->kind == CF_EDGE_RESULT && !state->is_backward && !state->is_indirect)
    enter_slot(tracer, &tracer->graph->nodes[edge->from], state);
  if (edge->kind == CF_FLOW_ERASE)
    return tracer->origin->fact == CF_FACT_MEMBER_ADDRESS;
  return edge->kind != CF_FLOW_NUMBER && (edge->kind != CF_FLOW_CONTENT || state->is_indirect);
}

const struct cf_trace_rules cf_slot_rules = {.enter_slot = enter_slot, .cross = cross};

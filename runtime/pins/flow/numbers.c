#include "pins/flow/numbers.h"

#include "pins/program/pin_set.h"

/* Enough to carry a size from a container's constructor, through a callback, to a buffer's length.
 * After many more, nearly every number in a program would seem to hold it. */
enum { MAX_SLOTS = 4 };

/* A number has no position, so that counts the slots. */
static bool enter_slot(struct cf_tracer *tracer, struct cf_node *slot,
                       struct cf_trace_state *state) {
  (void)tracer;
  (void)slot;
  return state->position++ < MAX_SLOTS;
}

static bool cross(struct cf_tracer *tracer, const struct cf_edge *edge,
                  struct cf_trace_state *state) {
  (void)tracer;
  return edge->kind != CF_FLOW_CONTENT || state->is_indirect;
}

static void visit_offset(struct cf_evidence *evidence, const struct cf_use *origin, uint32_t node,
                         struct cf_trace_state state) {
  const struct cf_graph *graph = evidence->graph;
  uint32_t *member = cf_map_entry(evidence->program->arena, &evidence->offsets,
                                  cf_node_and_type(node, origin->type));
  *member =
      *member == CF_MAP_ABSENT || *member == origin->member ? origin->member : CF_SEVERAL_MEMBERS;
  for (uint32_t i = graph->nodes[node].first_use; i; i = graph->uses[i].next) {
    const struct cf_use *use = &graph->uses[i];
    bool is_printed = use->bytes_use == CF_BYTES_PRINTED;
    if (use->bytes_use != CF_BYTES_COUNTED && !is_printed)
      continue;
    struct cf_cause cause = cf_traced_cause(evidence, origin, use, "its offset is %s",
                                            is_printed ? "printed" : "used as a length");
    cause.is_doubt = state.has_passed_slot || is_printed;
    cf_add_pin(evidence->program, origin->type, CF_PIN_BARRIER, origin->member, origin->member,
               cause);
  }
}

static void visit(struct cf_tracer *tracer, uint32_t node, struct cf_trace_state state) {
  struct cf_evidence *evidence = tracer->owner;
  const struct cf_type *type = tracer->origin->type;
  if (state.is_indirect)
    return;
  if (tracer->origin->fact == CF_FACT_OFFSET) {
    visit_offset(evidence, tracer->origin, node, state);
    return;
  }
  *cf_map_entry(evidence->program->arena, &evidence->sizes, cf_node_and_type(node, type)) = 0;
  evidence->types[type->index].has_size = true;
  evidence->graph->nodes[node].holds_a_size = true;
  evidence->types[type->index].size_is_a_length |= evidence->graph->nodes[node].is_length;
}

const struct cf_trace_rules cf_number_rules = {enter_slot, cross, visit};

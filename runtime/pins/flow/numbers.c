#include "pins/flow/numbers.h"

#include "pins/program/pin_set.h"

/* Two slots carry a size from a container's constructor to a buffer's length. After more, nearly
 * every number in a program would seem to hold it. */
static bool enter_slot(struct cf_tracer *tracer, struct cf_node *slot,
                       struct cf_trace_state *state) {
  (void)tracer;
  (void)slot;
  return state->trust++ < CF_TRUST_MIXED;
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
    if (use->fact != CF_FACT_BYTES || use->bytes_use != CF_BYTES_COUNTED)
      continue;
    struct cf_cause cause =
        cf_traced_cause(evidence, origin, use, "its offset is used as a length");
    cause.is_doubt = state.trust != CF_TRUST_EXACT;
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
  evidence->types[type->index].size_is_a_length |= evidence->graph->nodes[node].is_length;
}

const struct cf_trace_rules cf_number_rules = {enter_slot, cross, visit};

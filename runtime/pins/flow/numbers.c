#include "pins/flow/numbers.h"

#include "pins/program/pin_set.h"

/* Enough to carry a size from a container's constructor, through a callback, to a buffer's length.
 * After more, nearly every number in a program would seem to hold it. */
enum { MAX_SLOTS = 3 };

static bool ends_in_array(const struct cf_type *type) {
  const struct cf_type_member *last =
      type && type->member_count ? &type->members[type->member_count - 1] : NULL;
  return last && (last->element_bits || ends_in_array(last->type));
}

/* A number has no position, so that counts the slots. A slot that is given a sum of sizes is a
 * total, such as the bytes in use, which matters only if it may be allocated for a trailing array.
 */
static bool enter_slot(struct cf_tracer *tracer, struct cf_node *slot,
                       struct cf_trace_state *state) {
  (void)slot;
  return state->position++ < MAX_SLOTS &&
         (!state->is_summed || tracer->origin->fact == CF_FACT_OFFSET ||
          ends_in_array(tracer->origin->type));
}

static bool cross(struct cf_tracer *tracer, const struct cf_edge *edge,
                  struct cf_trace_state *state) {
  (void)tracer;
  state->is_summed |= edge->is_sum;
  /* A number that is stored through a pointer stays in that array or variable. */
  if (state->is_indirect)
    return edge->kind != CF_FLOW_CONTENT && edge->kind != CF_FLOW_BYTES;
  return edge->kind != CF_FLOW_CONTENT;
}

/* Keeps the last member last, and that one's last and so on, down to the array. */
static void keep_trailing_array(struct cf_flow_evidence *evidence, const struct cf_use *origin,
                                const struct cf_use *use) {
  for (const struct cf_type *type = origin->type; ends_in_array(type);
       type = type->members[type->member_count - 1].type) {
    uint32_t last = type->member_count - 1;
    cf_add_pin(
        evidence->program, type, CF_PIN_LAST, last, last,
        cf_traced_cause(evidence, origin, use, "a trailing array, allocated with room to spare"));
  }
}

/* In a table of offsets, 0 often stands for no field. */
static void keep_offset_above_zero(struct cf_flow_evidence *evidence, const struct cf_use *origin,
                                   const struct cf_use *test) {
  struct cf_cause cause = cf_traced_cause(evidence, origin, test, "its offset is tested for zero");
  cause.is_doubt = true;
  cf_add_pin(evidence->program, origin->type, CF_PIN_PREFIX, 0, 0, cause);
}

static void visit_offset(struct cf_flow_evidence *evidence, const struct cf_use *origin,
                         uint32_t node, struct cf_trace_state state) {
  struct cf_graph *graph = evidence->graph;
  graph->nodes[node].holds_an_offset = true;
  evidence->types[origin->type->index].has_offset = true;
  const struct cf_type *embedded = origin->type->members[origin->member].type;
  if (embedded)
    *cf_map_entry(evidence->program->arena, &evidence->embedded_offsets,
                  cf_node_and_type(node, embedded)) = 0;
  uint32_t *member = cf_map_entry(evidence->program->arena, &evidence->offsets,
                                  cf_node_and_type(node, origin->type));
  *member =
      *member == CF_MAP_ABSENT || *member == origin->member ? origin->member : CF_SEVERAL_MEMBERS;
  for (uint32_t i = graph->nodes[node].first_use; i; i = graph->uses[i].next) {
    const struct cf_use *use = &graph->uses[i];
    bool is_printed = use->bytes_use == CF_BYTES_PRINTED;
    if (use->bytes_use != CF_BYTES_COUNTED && !is_printed)
      continue;
    if (use->flags & CF_BYTES_TESTED) {
      keep_offset_above_zero(evidence, origin, use);
      continue;
    }
    struct cf_cause cause = cf_traced_cause(evidence, origin, use, "its offset is %s",
                                            is_printed ? "printed" : "used as a length");
    cause.is_doubt = state.has_passed_slot || is_printed;
    cf_add_pin(evidence->program, origin->type, CF_PIN_BARRIER, origin->member, origin->member,
               cause);
  }
}

static void visit(struct cf_tracer *tracer, uint32_t node, struct cf_trace_state state) {
  struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_type *type = tracer->origin->type;
  if (state.is_indirect)
    return;
  if (tracer->origin->fact == CF_FACT_OFFSET) {
    visit_offset(evidence, tracer->origin, node, state);
    return;
  }
  struct cf_graph *graph = evidence->graph;
  uint32_t *is_summed =
      cf_map_entry(evidence->program->arena, &evidence->sizes, cf_node_and_type(node, type));
  *is_summed = *is_summed && state.is_summed;
  evidence->types[type->index].has_size = true;
  evidence->types[type->index].size_is_a_length |= graph->nodes[node].is_length && !state.is_summed;
  graph->nodes[node].holds_a_size |= !state.is_summed;
  for (uint32_t i = graph->nodes[node].first_use; i && state.is_summed; i = graph->uses[i].next)
    if (graph->uses[i].fact == CF_FACT_BYTES && graph->uses[i].flags & CF_BYTES_ALLOCATED) {
      evidence->types[type->index].has_spare_room = true;
      keep_trailing_array(evidence, tracer->origin, &graph->uses[i]);
    }
}

const struct cf_trace_rules cf_number_rules = {
    .enter_slot = enter_slot, .cross = cross, .visit = visit};

#include "pins/flow/objects.h"

#include "pins/flow/common_start.h"
#include "pins/flow/object_uses.h"
#include "pins/program/pin_set.h"
#include "support/numbers.h"

#include <limits.h>

/* `(struct row *)page->data` trusts the slot `data` as a buffer, in which anything may lie.
 * `(struct row *)node->value` does not, once other objects are known to be put in `value`. */
static enum cf_trust trust_in(const struct cf_node *slot, const struct cf_use *origin,
                              bool is_copy) {
  bool holds_others = slot->structs && slot->structs != cf_kind_of_address(origin);
  if (origin->fact == CF_FACT_VIEW || is_copy)
    return holds_others || (slot->structs && slot->holds_text) ? CF_TRUST_MIXED : CF_TRUST_BUFFER;
  if (slot->slot_flags & CF_SLOT_BYTES)
    return CF_TRUST_BUFFER;
  if (slot->holds_text)
    return CF_TRUST_MIXED;
  return holds_others ? CF_TRUST_SHARED : CF_TRUST_EXACT;
}

static bool enter_slot(struct cf_tracer *tracer, struct cf_node *slot,
                       struct cf_trace_state *state) {
  const struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_use *origin = tracer->origin;
  bool is_laid_over = state->is_copy || origin->fact == CF_FACT_VIEW;
  /* A pointer to a pointer is followed into arrays of pointers, but not among objects of all sorts.
   */
  if (state->is_indirect && slot->holds_objects && slot->holds_text)
    return false;
  /* Memory that comes out of a call through a pointer may be an allocator's. */
  state->in_allocator |= is_laid_over && slot->slot_flags & CF_SLOT_SHARED && state->is_backward;
  state->trust = CF_MAX(state->trust, trust_in(slot, origin, state->is_copy));
  if (state->is_copy && state->trust == CF_TRUST_SHARED)
    state->trust = CF_TRUST_MIXED;
  /* Beyond here only a use with the struct's size could count, and there is none. */
  return state->trust != CF_TRUST_MIXED || !is_laid_over ||
         evidence->types[origin->type->index].size_is_a_length;
}

/* An address plus a constant, or plus an offsetof, is a member's address, which members.c traces.
 */
static void locate_member(struct cf_tracer *tracer, uint32_t node, uint64_t offset_bits) {
  struct cf_flow_evidence *evidence = tracer->owner;
  struct cf_use use = *tracer->origin;
  struct cf_type_member scalar = cf_scalar_from(use.type, offset_bits);
  use.fact = CF_FACT_MEMBER_ADDRESS;
  use.node = node;
  use.flags = 0;
  use.length_bytes = 0;
  use.run_begin_bytes = use.offset_bytes = offset_bits / CHAR_BIT;
  uint64_t end_bits = CF_MAX(offset_bits, scalar.offset_bits + scalar.size_bits);
  use.size_bytes = end_bits / CHAR_BIT - use.offset_bytes;
  for (uint32_t i = 0; i < use.type->member_count && !scalar.element_bits; i++)
    if (use.type->members[i].offset_bits == end_bits &&
        use.type->members[i].type_hash == scalar.type_hash)
      end_bits += use.type->members[i].size_bits;
  use.run_end_bytes = end_bits / CHAR_BIT;
  CF_APPEND(evidence->program->arena, evidence->located_members, evidence->located_member_count,
            use);
}

static bool is_used_as_another_scalar(const struct cf_graph *graph, uint32_t node,
                                      struct cf_type_member scalar) {
  for (uint32_t i = graph->nodes[node].first_use; i; i = graph->uses[i].next)
    if (graph->uses[i].scalar_hash && graph->uses[i].scalar_hash != scalar.type_hash)
      return true;
  return false;
}

/* Whether a step is surely taken from one of the struct's own objects. */
static bool steps_from_object(const struct cf_tracer *tracer, const struct cf_trace_state *state) {
  return tracer->origin->fact == CF_FACT_ADDRESS &&
         !(tracer->origin->flags & (CF_ADDRESS_PAST | CF_ADDRESS_HOLDER)) &&
         state->trust == CF_TRUST_EXACT && state->position == CF_AT_START && !state->is_backward &&
         !state->is_copy && !state->in_allocator;
}

static void keep_size_of_step(struct cf_tracer *tracer) {
  struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_type *type = tracer->origin->type;
  cf_add_pin(evidence->program, type, CF_PIN_SIZE, 0, type->member_count - 1,
             cf_traced_cause(evidence, tracer->origin, NULL,
                             "its size is written as a number for a step"));
}

/* `(char *)header + 24`, or `((float *)vertices)[4]`. */
static void shift_past_end(struct cf_tracer *tracer, const struct cf_edge *edge) {
  struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_type *type = tracer->origin->type;
  uint64_t inside_bits = (uint64_t)edge->bytes * CHAR_BIT % type->size_bits;
  if (edge->written_bytes == 1 && inside_bits == 0) {
    keep_size_of_step(tracer);
  } else if (edge->written_bytes > 1 &&
             !is_used_as_another_scalar(evidence->graph, edge->to,
                                        cf_scalar_from(type, inside_bits))) {
    struct cf_cause cause = cf_traced_cause(evidence, tracer->origin, NULL,
                                            "a fixed index may reach a field of a later element");
    cause.is_doubt = true;
    cf_keep_meaning(evidence->program, type, CF_ALL_BITS, NULL, cause);
  }
}

/* `((size_t *)payload)[-1]`, where the payload follows a header. */
static void shift_from_end(struct cf_tracer *tracer, const struct cf_edge *edge,
                           struct cf_trace_state state) {
  struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_type *type = tracer->origin->type;
  uint64_t back_bits = (uint64_t)-edge->bytes * CHAR_BIT;
  if (edge->bytes >= 0 || back_bits >= type->size_bits || state.is_backward || state.is_copy ||
      state.trust == CF_TRUST_MIXED)
    return;
  uint64_t begin_bits = type->size_bits - back_bits;
  struct cf_type_member scalar = cf_scalar_from(type, begin_bits);
  if (scalar.offset_bits != begin_bits ||
      is_used_as_another_scalar(evidence->graph, edge->to, scalar))
    return;
  struct cf_cause cause = cf_traced_cause(evidence, tracer->origin, NULL,
                                          "a field is reached at a fixed distance from its end");
  cause.is_doubt = state.trust != CF_TRUST_EXACT;
  cf_keep_end(evidence->program, type, begin_bits, cause);
}

static void shift(struct cf_tracer *tracer, const struct cf_edge *edge,
                  struct cf_trace_state *state) {
  struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_type *type = tracer->origin->type;
  if (state->position == CF_AT_END) {
    shift_from_end(tracer, edge, *state);
    state->position = CF_BEYOND_END;
  }
  if (state->position != CF_AT_START)
    return;
  uint64_t bits = (uint64_t)edge->bytes * CHAR_BIT;
  bool goes_forwards = !state->is_backward && edge->bytes > 0;
  if (goes_forwards && type->size_bits && bits >= type->size_bits &&
      steps_from_object(tracer, state))
    shift_past_end(tracer, edge);
  state->position = CF_AT_FIXED_DISTANCE;
  if (goes_forwards && bits >= type->size_bits)
    state->position = bits == type->size_bits ? CF_AT_END : CF_BEYOND_END;
  if (!goes_forwards || bits >= type->size_bits || state->in_allocator ||
      (state->trust != CF_TRUST_EXACT && state->trust != CF_TRUST_SHARED))
    return;
  /* Of all that a container holds, `pair[1]` is meant for what has such a value there. */
  if (state->trust == CF_TRUST_SHARED &&
      is_used_as_another_scalar(evidence->graph, edge->to, cf_scalar_from(type, bits)))
    return;
  struct cf_cause cause = cf_traced_cause(evidence, tracer->origin, NULL,
                                          "a field is reached at a fixed distance from its start");
  cause.is_doubt = state->trust != CF_TRUST_EXACT;
  cf_keep_front(evidence->program, type, bits + 1, cause);
  if (!cause.is_doubt)
    locate_member(tracer, edge->to, bits);
}

static bool move(struct cf_tracer *tracer, const struct cf_edge *edge,
                 struct cf_trace_state *state) {
  const struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_type *type = tracer->origin->type;
  uint32_t member = cf_map_find(&evidence->offsets, cf_node_and_type(edge->detail, type));
  if (member != CF_MAP_ABSENT) {
    if (!state->is_backward && state->trust == CF_TRUST_EXACT && state->position == CF_AT_START &&
        member != CF_SEVERAL_MEMBERS && !type->members[member].type)
      locate_member(tracer, edge->to, type->members[member].offset_bits);
    /* Backwards, this is container_of: the source is a member, of a type of its own. */
    return false;
  }
  /* A member's way to its holder, or to the holder's other members, is right in every order too. */
  if (evidence->graph->nodes[edge->detail].holds_an_offset)
    return false;
  if (edge->written_bytes && (uint64_t)edge->written_bytes * CHAR_BIT == type->size_bits &&
      steps_from_object(tracer, state) && !cf_holds_size(evidence, edge->detail, type))
    keep_size_of_step(tracer);
  bool is_at_element = state->position == CF_AT_START || state->position == CF_AT_OTHER_ELEMENT;
  if (state->is_backward)
    state->position = CF_AT_FIXED_DISTANCE;
  else if (is_at_element && edge->bytes == 1 && cf_holds_size(evidence, edge->detail, type))
    state->position = CF_AT_OTHER_ELEMENT;
  else
    state->position = state->position >= CF_AT_END ? CF_BEYOND_END : CF_AT_ANY_DISTANCE;
  return true;
}

static bool is_copied_whole(const struct cf_flow_evidence *evidence, uint32_t node,
                            const struct cf_type *type) {
  const struct cf_graph *graph = evidence->graph;
  for (uint32_t i = graph->nodes[node].first_use; i; i = graph->uses[i].next)
    if (cf_holds_plain_size(evidence, graph->uses[i].length_node, type))
      return true;
  return false;
}

/* Whether the edge finds a place by the struct's size: `data + i * size` or `allocate(size)`. */
static bool makes_room(const struct cf_flow_evidence *evidence, const struct cf_edge *edge,
                       const struct cf_type *type) {
  return edge->kind == CF_FLOW_MOVE
             ? cf_holds_plain_size(evidence, edge->detail, type)
             : edge->kind == CF_EDGE_RESULT && cf_call_is_given_size(evidence, edge->detail, type);
}

static bool cross_by_kind(struct cf_tracer *tracer, const struct cf_edge *edge,
                          struct cf_trace_state *state, bool can_find_nothing) {
  struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_type *type = tracer->origin->type;
  bool may_have_its_size = evidence->types[type->index].size_is_a_length;
  const struct cf_node *result = &evidence->graph->nodes[edge->from];
  switch (edge->kind) {
  case CF_FLOW_SHIFT:
    shift(tracer, edge, state);
    return !can_find_nothing;
  case CF_FLOW_MOVE:
    return !can_find_nothing && move(tracer, edge, state);
  case CF_FLOW_BYTES:
    if (can_find_nothing && state->position == CF_AT_START && !state->is_copy &&
        cf_starts_with_text(type))
      cf_keep_front(evidence->program, type, 1,
                    cf_traced_cause(evidence, tracer->origin, NULL, "it may be read as a string"));
    return !can_find_nothing;
  case CF_FLOW_CONTENT:
    /* A copy of just its size shows that it was this struct that came out of the slot. */
    if (state->trust >= CF_TRUST_SHARED && !state->is_copy &&
        is_copied_whole(evidence, edge->from, type))
      state->trust = CF_TRUST_EXACT;
    state->is_copy = true;
    return (state->trust != CF_TRUST_MIXED || may_have_its_size) && !state->in_allocator;
  case CF_EDGE_RESULT:
    /* Some functions return a struct or a string, as their caller asks. */
    if (result->holds_text && result->structs)
      state->trust = CF_TRUST_MIXED;
    state->in_allocator |= state->is_backward && !state->is_copy &&
                           cf_call_is_given_size(evidence, edge->detail, type);
    return true;
  default:
    return true;
  }
}

static bool cross(struct cf_tracer *tracer, const struct cf_edge *edge,
                  struct cf_trace_state *state) {
  struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_type *type = tracer->origin->type;
  bool may_have_its_size = evidence->types[type->index].size_is_a_length;
  if (edge->kind == CF_FLOW_ERASE || edge->kind == CF_FLOW_NUMBER ||
      (cf_is_pinned_enough(evidence, type) &&
       (state->is_backward || state->has_passed_slot || state->is_copy ||
        tracer->origin->fact == CF_FACT_VIEW)))
    return false;
  /* What an allocator returns goes to all its other users too. */
  if (state->in_allocator && state->trust != CF_TRUST_EXACT && !state->is_backward &&
      (edge->kind == CF_EDGE_RESULT || edge->kind == CF_FLOW_CONTENT))
    state->trust = CF_TRUST_MIXED;
  if (state->is_indirect)
    return state->trust != CF_TRUST_MIXED ||
           (edge->kind != CF_FLOW_BYTES && edge->kind != CF_FLOW_CONTENT);
  if (state->is_backward && !state->has_passed_slot && makes_room(evidence, edge, type))
    evidence->types[type->index].gets_own_room = true;
  if (edge->is_sum && state->position == CF_AT_START)
    state->position = state->is_backward ? CF_AT_FIXED_DISTANCE : CF_AT_ANY_DISTANCE;
  if (state->position == CF_AT_END && (edge->is_sum || state->trust == CF_TRUST_MIXED))
    state->position = CF_BEYOND_END;
  bool can_find_nothing = state->trust == CF_TRUST_MIXED && !may_have_its_size;
  if (can_find_nothing && state->in_allocator)
    return false;
  return cross_by_kind(tracer, edge, state, can_find_nothing);
}

static void visit(struct cf_tracer *tracer, uint32_t node, struct cf_trace_state state) {
  struct cf_graph *graph = tracer->graph;
  for (uint32_t i = graph->nodes[node].first_use; i; i = graph->uses[i].next)
    cf_see_object_use(tracer, &graph->uses[i], state);
}

static struct cf_wide_area *area_of(const struct cf_tracer *tracer) {
  struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_use *origin = tracer->origin;
  return &evidence->wide_areas[origin->fact == CF_FACT_VIEW]
                              [evidence->types[origin->type->index].size_is_a_length];
}

/* A struct that starts with text can get a pin at an edge, and the area keeps only nodes. */
static bool stops_at(struct cf_tracer *tracer, struct cf_trace_step step) {
  const struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_type *type = tracer->origin->type;
  return step.state.trust == CF_TRUST_MIXED &&
         (evidence->types[type->index].size_is_a_length || !cf_starts_with_text(type)) &&
         cf_wide_area_enter(area_of(tracer), tracer, step);
}

/* A copy of just the struct's size leads out of the area, so the trace goes on from there. */
static void visit_wide_area(struct cf_tracer *tracer, const struct cf_wide_area *area) {
  tracer->origin = area->entered_from;
  for (uint32_t i = 0; i < area->use_count; i++) {
    const struct cf_area_use *at = &area->uses[i];
    if (!at->state.is_copy &&
        cf_holds_plain_size(tracer->owner, at->use->length_node, tracer->origin->type))
      cf_trace_from(tracer, tracer->origin, at->use->node, at->state);
    cf_see_object_use(tracer, at->use, at->state);
  }
}

static void end_group(struct cf_tracer *tracer) {
  struct cf_wide_area *area = area_of(tracer);
  if (area->entered_from)
    visit_wide_area(tracer, area);
  area->entered_from = NULL;
  if (!cf_is_pinned_enough(tracer->owner, tracer->origin->type))
    cf_wide_area_extend(area, tracer);
}

const struct cf_trace_rules cf_object_rules = {enter_slot, cross, visit, stops_at, end_group};

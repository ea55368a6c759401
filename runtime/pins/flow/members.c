#include "pins/flow/members.h"

#include "pins/program/pin_set.h"
#include "support/numbers.h"

#include <limits.h>

/* The member that holds the traced field; an empty one if the facts are damaged. */
static struct cf_type_member member_at(const struct cf_use *origin) {
  for (uint32_t i = 0; i < origin->type->member_count; i++) {
    const struct cf_type_member *member = &origin->type->members[i];
    if (origin->offset_bytes * CHAR_BIT - member->offset_bits < member->size_bits)
      return *member;
  }
  return (struct cf_type_member){0};
}

static void keep_first(struct cf_flow_evidence *evidence, const struct cf_use *origin,
                       struct cf_cause cause) {
  cf_keep_front(evidence->program, origin->type, member_at(origin).size_bits, cause);
}

static bool is_flexible(const struct cf_use *origin) { return origin->size_bytes == 0; }

static bool has_like_neighbours(const struct cf_use *origin) {
  return origin->run_end_bytes > origin->run_begin_bytes + origin->size_bytes;
}

static bool enter_slot(struct cf_tracer *tracer, struct cf_node *slot,
                       struct cf_trace_state *state) {
  const struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_use *origin = tracer->origin;
  const struct cf_type *own_type = member_at(origin).type;
  bool is_first = origin->offset_bytes == 0;
  if (slot->slot_flags & CF_SLOT_TYPED) {
    state->trust = CF_MAX(state->trust, CF_TRUST_BUFFER);
    return has_like_neighbours(origin) ||
           (is_first && own_type && evidence->types[own_type->index].freed_at);
  }
  bool holds_others = slot->slot_flags & CF_SLOT_BYTES || slot->holds_text ||
                      (slot->structs && slot->structs != (own_type ? own_type->index + 1 : 0));
  if (holds_others || slot->members == CF_SEVERAL_KINDS)
    state->trust = CF_MAX(state->trust, holds_others ? CF_TRUST_MIXED : CF_TRUST_BUFFER);
  return state->trust == CF_TRUST_EXACT ||
         (state->trust == CF_TRUST_BUFFER && has_like_neighbours(origin)) ||
         ((is_first || has_like_neighbours(origin)) && !(slot->slot_flags & CF_SLOT_BYTES));
}

static void keep_bytes(struct cf_tracer *tracer, uint64_t begin_bytes, uint64_t end_bytes,
                       struct cf_cause cause) {
  struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_type *type = tracer->origin->type;
  cf_keep_span(evidence->program, type, begin_bytes * CHAR_BIT, end_bytes * CHAR_BIT, cause);
  uint32_t last = type->member_count - 1;
  if (end_bytes * CHAR_BIT > type->size_bits)
    cf_add_pin(evidence->program, type, CF_PIN_LAST, last, last, cause);
}

/* Elements of the member's own size reach its like neighbours, or else what follows the struct. */
static void walk(struct cf_tracer *tracer, struct cf_trace_state state) {
  const struct cf_use *origin = tracer->origin;
  bool is_last = (origin->offset_bytes + origin->size_bytes) * CHAR_BIT >= origin->type->size_bits;
  if ((!state.has_passed_slot && origin->length_bytes == origin->size_bytes) ||
      !(has_like_neighbours(origin) || (is_last && !state.has_passed_slot)))
    return;
  struct cf_cause cause =
      cf_traced_cause(tracer->owner, origin, NULL, "walked as an array of fields");
  cause.is_doubt = state.trust == CF_TRUST_MIXED;
  keep_bytes(tracer, origin->run_begin_bytes, origin->run_end_bytes + !has_like_neighbours(origin),
             cause);
}

static bool shift(struct cf_tracer *tracer, int64_t bytes, struct cf_trace_state *state) {
  const struct cf_use *origin = tracer->origin;
  uint64_t distance = bytes < 0 ? (uint64_t)-bytes : (uint64_t)bytes;
  if (state->position != CF_AT_START || (bytes > 0 && distance < origin->size_bytes) ||
      (state->trust == CF_TRUST_MIXED && distance % CF_MAX(origin->size_bytes, 1)))
    return false;
  if (bytes > 0 && distance == origin->size_bytes) { /* may only be the end of a range of one */
    walk(tracer, *state);
    state->position = CF_AT_END;
    return state->trust == CF_TRUST_EXACT;
  }
  if (state->trust != CF_TRUST_EXACT || (state->has_passed_slot && has_like_neighbours(origin))) {
    walk(tracer, *state);
    return false;
  }
  struct cf_cause cause =
      cf_traced_cause(tracer->owner, origin, NULL, "one field is reached from another's address");
  if (bytes > 0)
    keep_bytes(tracer, origin->offset_bytes, origin->offset_bytes + distance + 1, cause);
  else if (distance <= origin->offset_bytes)
    keep_bytes(tracer, origin->offset_bytes - distance, origin->offset_bytes + 1, cause);
  return false;
}

/* The offset of a member of the same type in another struct leads to such a holder, as it does in
 * container_of. */
static enum cf_position position_after_move(const struct cf_tracer *tracer,
                                            const struct cf_edge *edge) {
  const struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_type *own_type = member_at(tracer->origin).type;
  return own_type && cf_map_find(&evidence->embedded_offsets,
                                 cf_node_and_type(edge->detail, own_type)) != CF_MAP_ABSENT
             ? CF_AT_FIXED_DISTANCE
             : CF_AT_ANY_DISTANCE;
}

static bool cross(struct cf_tracer *tracer, const struct cf_edge *edge,
                  struct cf_trace_state *state) {
  const struct cf_use *origin = tracer->origin;
  if (edge->kind == CF_FLOW_NUMBER)
    return false;
  if (state->is_indirect)
    return state->trust != CF_TRUST_MIXED ||
           (edge->kind != CF_FLOW_BYTES && edge->kind != CF_FLOW_CONTENT);
  /* From a flexible array, only a step back into the fields matters, as in `text[-1]`. */
  if (is_flexible(origin) &&
      (edge->kind == CF_FLOW_MOVE ||
       (edge->kind == CF_FLOW_SHIFT &&
        (edge->bytes > 0 || (uint64_t)-edge->bytes >= origin->offset_bytes))))
    return false;
  if (edge->kind == CF_FLOW_SHIFT)
    return shift(tracer, edge->bytes, state);
  if (edge->kind == CF_FLOW_MOVE) {
    if (cf_holds_offset(tracer->owner, edge->detail, origin->type))
      return false;
    if (edge->bytes > 1 || origin->size_bytes == 1 || edge->written_bytes == origin->size_bytes) {
      if (!member_at(origin).element_bits &&
          (state->trust != CF_TRUST_MIXED || (uint64_t)edge->bytes == origin->size_bytes))
        walk(tracer, *state);
      return false;
    }
    state->position = position_after_move(tracer, edge);
  }
  return edge->kind != CF_FLOW_CONTENT &&
         (state->trust == CF_TRUST_EXACT ||
          (edge->kind != CF_FLOW_BYTES && edge->kind != CF_FLOW_MOVE));
}

/* 0 where the use stays within the member, for all that is known. */
static uint64_t covered_bytes(struct cf_tracer *tracer, const struct cf_use *use,
                              struct cf_trace_state state) {
  const struct cf_use *origin = tracer->origin;
  if (use->bytes_use == CF_BYTES_READ || use->bytes_use == CF_BYTES_WRITTEN) {
    if (state.position == CF_AT_ANY_DISTANCE || state.position == CF_AT_FIXED_DISTANCE)
      return use->loop_bound ? use->loop_bound : origin->length_bytes;
    return (state.position == CF_AT_END ? origin->size_bytes : 0) + use->length_bytes;
  }
  if (state.position != CF_AT_START ||
      (use->bytes_use == CF_BYTES_MOVED &&
       cf_holds_offset(tracer->owner, use->length_node, origin->type)))
    return 0;
  if (use->length_bytes)
    return use->length_bytes;
  if (origin->offset_bytes == 0 && !origin->length_bytes && !state.has_passed_slot &&
      use->bytes_use != CF_BYTES_MOVED &&
      cf_holds_plain_size(tracer->owner, use->length_node, origin->type))
    return origin->type->size_bits / CHAR_BIT;
  struct cf_type_member member = member_at(origin);
  bool is_unbounded = (use->function == origin->function ||
                       (origin->flags & CF_ADDRESS_WITH_VARIABLE && !state.has_passed_slot)) &&
                      use->bytes_use != CF_BYTES_UNSEEN && !(use->flags & CF_BYTES_OF_RANGE) &&
                      !member.type && !member.element_bits;
  return is_unbounded ? origin->type->size_bits / CHAR_BIT + 1 : origin->length_bytes;
}

/* For a use that may go past the member. If that comes last, it may be the start of a payload. */
static void keep_payload_last(struct cf_tracer *tracer, const struct cf_use *use,
                              struct cf_trace_state state) {
  struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_type *type = tracer->origin->type;
  uint32_t last = type->member_count - 1;
  if (!evidence->types[type->index].has_spare_room || !type->member_count ||
      state.trust != CF_TRUST_EXACT ||
      tracer->origin->offset_bytes * CHAR_BIT < type->members[last].offset_bits)
    return;
  struct cf_cause cause =
      cf_traced_cause(evidence, tracer->origin, use,
                      "its last field may run on into the room that is allocated behind it");
  cause.is_doubt = true;
  cf_add_pin(evidence->program, type, CF_PIN_LAST, last, last, cause);
}

static void see_span(struct cf_tracer *tracer, const struct cf_use *use,
                     struct cf_trace_state state) {
  struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_use *origin = tracer->origin;
  uint64_t bytes = covered_bytes(tracer, use, state);
  bool is_unseen = use->bytes_use == CF_BYTES_UNSEEN;
  if (bytes == 0 && is_unseen && has_like_neighbours(origin)) {
    struct cf_cause cause = cf_traced_cause(
        evidence, origin, use, "a field's address reaches code that cannot be seen: %s", use->user);
    cause.is_doubt = true;
    keep_bytes(tracer, origin->offset_bytes, origin->run_end_bytes, cause);
  }
  if (bytes == 0 && !is_unseen)
    keep_payload_last(tracer, use, state);
  if (bytes <= origin->size_bytes)
    return;
  struct cf_cause cause =
      cf_traced_cause(evidence, origin, use, "%s runs from one field into the next",
                      *use->user ? use->user : "an access");
  bool is_guess = !use->length_bytes && !origin->length_bytes && use->function != origin->function;
  cause.is_doubt = is_unseen || is_guess;
  uint64_t end_bytes = origin->offset_bytes + bytes;
  keep_bytes(tracer, origin->offset_bytes, end_bytes, cause);
  if (use->bytes_use == CF_BYTES_MOVED || use->bytes_use == CF_BYTES_EQUATED)
    return;
  for (uint32_t i = 0; i < origin->type->member_count; i++) {
    const struct cf_type_member *member = &origin->type->members[i];
    uint64_t offset_bytes = member->offset_bits / CHAR_BIT;
    if (member->type && offset_bytes >= origin->offset_bytes && offset_bytes < end_bytes)
      cf_keep_meaning(evidence->program, member->type, CF_ALL_BITS, NULL, cause);
  }
}

static bool starts_with_array(struct cf_type_member member) {
  while (!member.element_bits && member.type && member.type->member_count)
    member = member.type->members[0];
  return member.element_bits != 0;
}

/* For a struct or a string that lies a variable number of bytes from the member. If that comes
 * first, the distance may have been measured from the object. */
static void see_distant_use(struct cf_tracer *tracer, const struct cf_use *use,
                            struct cf_trace_state state) {
  const struct cf_use *origin = tracer->origin;
  if (state.position != CF_AT_ANY_DISTANCE || state.trust != CF_TRUST_EXACT ||
      origin->offset_bytes != 0 || starts_with_array(member_at(origin)))
    return;
  struct cf_cause cause =
      cf_traced_cause(tracer->owner, origin, use,
                      "other memory is found at a distance from its first member's address");
  cause.is_doubt = true;
  keep_first(tracer->owner, origin, cause);
}

static void see_view(struct cf_tracer *tracer, const struct cf_use *view,
                     struct cf_trace_state state) {
  struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_use *origin = tracer->origin;
  uint64_t view_bytes = view->type->size_bits / CHAR_BIT;
  const struct cf_type *own_type = member_at(origin).type;
  see_distant_use(tracer, view, state);
  if (view->flags & CF_ADDRESS_INDIRECT || state.position != CF_AT_START)
    return;
  /* Another function may take pointers of several kinds, and choose its view by a tag. */
  uint64_t end_bytes = origin->offset_bytes + view_bytes;
  bool is_surely_meant =
      view->function == origin->function ||
      (own_type ? end_bytes == origin->run_end_bytes : end_bytes <= origin->run_end_bytes);
  if (view->type != origin->type && view_bytes > origin->size_bytes)
    keep_payload_last(tracer, view, state);
  if (view->type == origin->type) {
    if (origin->offset_bytes == 0)
      keep_first(
          evidence, origin,
          cf_traced_cause(evidence, origin, view, "its first member's address is used as its own"));
  } else if (state.trust == CF_TRUST_EXACT && view_bytes > origin->size_bytes &&
             !(own_type && cf_embeds_at(view->type, 0, own_type)) &&
             (is_surely_meant || !(state.has_passed_slot || view->gets_own_type))) {
    struct cf_cause cause = cf_traced_cause(evidence, origin, view, "%s is laid over fields of %s",
                                            view->type->name, origin->type->name);
    cause.is_doubt = !is_surely_meant;
    keep_bytes(tracer, origin->offset_bytes, end_bytes, cause);
    cf_keep_meaning(evidence->program, view->type, CF_ALL_BITS, NULL, cause);
  }
}

static void see_bytes(struct cf_tracer *tracer, const struct cf_use *use,
                      struct cf_trace_state state) {
  struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_use *origin = tracer->origin;
  switch (use->bytes_use) {
  case CF_BYTES_FREED:
    if (origin->offset_bytes == 0 && state.position == CF_AT_START)
      keep_first(evidence, origin,
                 cf_traced_cause(evidence, origin, use,
                                 "it may be freed through the address of its first member"));
    break;
  case CF_BYTES_TEXT:
    see_distant_use(tracer, use, state);
    if (!member_at(origin).element_bits)
      keep_payload_last(tracer, use, state);
    break;
  case CF_BYTES_MAPPED:
  case CF_BYTES_PRINTED:
  case CF_BYTES_ERASED:
  case CF_BYTES_COUNTED:
  case CF_BYTES_ARGUMENT:
    break;
  default:
    if (state.trust == CF_TRUST_EXACT || use->function == origin->function)
      see_span(tracer, use, state);
  }
}

static void visit(struct cf_tracer *tracer, uint32_t node, struct cf_trace_state state) {
  const struct cf_graph *graph = tracer->graph;
  if (state.is_indirect || is_flexible(tracer->origin))
    return;
  for (uint32_t i = graph->nodes[node].first_use; i; i = graph->uses[i].next)
    if (graph->uses[i].fact == CF_FACT_VIEW)
      see_view(tracer, &graph->uses[i], state);
    else if (graph->uses[i].fact == CF_FACT_BYTES)
      see_bytes(tracer, &graph->uses[i], state);
}

const struct cf_trace_rules cf_member_rules = {
    .enter_slot = enter_slot, .cross = cross, .visit = visit};

void cf_pin_freed_first_members(struct cf_flow_evidence *evidence) {
  struct cf_program *program = evidence->program;
  for (uint32_t i = 0; i < program->type_count; i++) {
    const struct cf_type *holder = program->types[i];
    if (!evidence->types[i].has_size || holder->flags & CF_TYPE_UNION)
      continue;
    for (const struct cf_type *inner = holder;
         inner->member_count && (inner = inner->members[0].type);) {
      const struct cf_type_evidence *known = &evidence->types[inner->index];
      if (!known->has_offset || !known->freed_at)
        continue;
      struct cf_cause cause = cf_traced_cause(
          evidence, known->freed_at, NULL, "it may be freed as the %s at its start", inner->name);
      cause.is_doubt = true;
      cf_keep_front(program, holder, holder->members[0].size_bits, cause);
    }
  }
}

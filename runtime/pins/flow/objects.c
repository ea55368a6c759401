#include "pins/flow/objects.h"

#include "pins/flow/common_start.h"
#include "pins/flow/overlays.h"
#include "pins/program/pin_set.h"
#include "support/numbers.h"

#include <limits.h>

/* A struct such as a string's header lies in nearly all of a program's bytes. Once it is pinned
 * whole this often, following it further would take long and tell nothing new. */
enum { ENOUGH_WHOLE_PINS = 16 };

/* One use of the traced struct's bytes. */
struct reached_use {
  struct cf_flow_evidence *evidence;
  const struct cf_type *type;
  const struct cf_use *origin, *use;
  struct cf_trace_state state;
  bool is_exact;     /* the pointer is surely the object's, and at its start */
  bool has_its_size; /* the use's length comes from the struct's size */
};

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

static bool starts_with_text(const struct cf_type *type) {
  return cf_scalar_from(type, 0).element_bits == CHAR_BIT;
}

/* Of the members that hold characters, up to the first that does not; at least 1. */
static uint64_t leading_text_bits(const struct cf_type *type) {
  uint64_t bits = 1;
  for (const struct cf_type_member *member = type->members;
       member < type->members + type->member_count && !member->type &&
       (member->element_bits ? member->element_bits : member->size_bits) == CHAR_BIT;
       member++)
    bits = member->offset_bits + member->size_bits;
  return bits;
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
        starts_with_text(type))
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
      (evidence->types[type->index].whole_pin_count >= ENOUGH_WHOLE_PINS &&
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

static struct cf_cause cause_of(const struct reached_use *seen, const char *what,
                                const char *user) {
  struct cf_cause cause =
      cf_traced_cause(seen->evidence, seen->origin, seen->use, "%s%s", what, user);
  cause.is_doubt = seen->state.trust >= CF_TRUST_SHARED;
  return cause;
}

static void keep_meaning(const struct reached_use *seen, uint64_t bits, struct cf_cause cause) {
  struct cf_program *program = seen->evidence->program;
  cf_keep_meaning(program, seen->type, bits, NULL, cause);
  /* This one has no line, so that setting aside all the lines that are known does not lift it. */
  if (bits >= seen->type->size_bits &&
      ++seen->evidence->types[seen->type->index].whole_pin_count == ENOUGH_WHOLE_PINS)
    cf_keep_meaning(program, seen->type, CF_ALL_BITS, NULL,
                    (struct cf_cause){"its bytes have more uses than were traced", "", 0, true});
}

/* Of the structs in a container, a use of bytes concerns those whose size it has; or else any. */
static bool is_surely_meant(const struct reached_use *seen) {
  return seen->state.trust == CF_TRUST_EXACT ||
         (seen->state.trust == CF_TRUST_SHARED &&
          !seen->evidence->graph->nodes[seen->use->length_node].holds_a_size);
}

/* A copy that is added to a buffer, as to a hash's block, may be among the bytes that are examined
 * there. One that gets room of its own, as in a vector or an arena, is only stored. */
static void see_buffer_examined(const struct reached_use *seen) {
  struct cf_type_evidence *known = &seen->evidence->types[seen->type->index];
  if (seen->state.trust != CF_TRUST_BUFFER || !seen->state.is_copy || seen->state.in_allocator ||
      known->gets_own_room || known->examined_from == seen->origin)
    return;
  known->examined_from = seen->origin;
  struct cf_cause cause =
      cause_of(seen, "it is copied to or from a buffer whose bytes are examined", "");
  cause.is_doubt = true;
  cf_keep_meaning(seen->evidence->program, seen->type, CF_ALL_BITS, NULL, cause);
}

static void see_first_scalar(const struct reached_use *seen) {
  const struct cf_use *use = seen->use;
  struct cf_type_member first = cf_scalar_from(seen->type, 0);
  bool is_pointer = use->flags & CF_BYTES_POINTER;
  bool fits = seen->is_exact ? !is_pointer || first.kind == CF_VALUE_POINTER
                             : first.type_hash == use->scalar_hash && !seen->state.is_copy;
  if (fits) {
    cf_keep_meaning(seen->evidence->program, seen->type, use->length_bytes * CHAR_BIT, NULL,
                    cause_of(seen, "its start is used through a pointer of another type", ""));
  } else if (seen->is_exact && use->function == seen->origin->function &&
             use->bytes_use == CF_BYTES_READ && !(use->flags & CF_BYTES_RENEWED)) {
    struct cf_cause cause = cause_of(seen, CF_FREE_LIST_REASON, "");
    cause.is_doubt = true;
    cf_keep_front(seen->evidence->program, seen->type, use->length_bytes * CHAR_BIT, cause);
  }
}

static void see_scalar(const struct reached_use *seen) {
  enum cf_position position = seen->state.position;
  bool is_byte = seen->use->length_bytes == 1;
  bool walks = position == CF_AT_ANY_DISTANCE || (position == CF_AT_OTHER_ELEMENT && is_byte);
  bool is_pointer = seen->use->flags & CF_BYTES_POINTER;
  bool counts = (is_surely_meant(seen) && position == CF_AT_ANY_DISTANCE &&
                 (!is_pointer || seen->state.trust == CF_TRUST_EXACT)) ||
                (seen->has_its_size && !is_pointer);
  if (seen->state.in_allocator)
    return;
  bool is_copied_to_array = seen->use->flags & CF_BYTES_OF_ARRAY && seen->state.is_copy &&
                            seen->state.trust == CF_TRUST_EXACT;
  if ((walks && counts) || is_copied_to_array)
    keep_meaning(seen, CF_ALL_BITS,
                 cause_of(seen, is_byte ? "used byte by byte" : "used as an array", ""));
  else if (position == CF_AT_START || position == CF_AT_OTHER_ELEMENT)
    see_first_scalar(seen);
  else if (walks && is_byte)
    see_buffer_examined(seen);
}

static bool has_holes(const struct cf_type *type) {
  uint64_t bits = 0;
  for (uint32_t i = 0; i < type->member_count; i++)
    bits += type->members[i].size_bits;
  return bits < type->size_bits;
}

/* New holes in an embedded struct would be holes in this one. */
static void keep_without_holes(struct cf_program *program, const struct cf_type *type,
                               struct cf_cause cause) {
  cf_add_pin(program, type, CF_PIN_SIZE, 0, type->member_count - 1, cause);
  for (uint32_t i = 0; i < type->member_count; i++)
    if (type->members[i].type && !has_holes(type->members[i].type))
      keep_without_holes(program, type->members[i].type, cause);
}

/* Filling, copying and comparing whole objects works in every order. */
static void see_bulk_use(const struct reached_use *seen) {
  struct cf_program *program = seen->evidence->program;
  const struct cf_type *type = seen->type;
  const struct cf_use *use = seen->use;
  uint32_t last = type->member_count - 1;
  if (use->bytes_use == CF_BYTES_EQUATED && (seen->is_exact || seen->has_its_size) &&
      !has_holes(type))
    keep_without_holes(program, type,
                       cause_of(seen, "padding would be compared too by ", use->user));
  if (!seen->is_exact || seen->state.is_copy || seen->state.in_allocator ||
      cf_holds_offset(seen->evidence, use->length_node, type))
    return;
  if (use->bytes_use == CF_BYTES_MOVED && seen->has_its_size &&
      seen->origin->fact == CF_FACT_ADDRESS)
    seen->evidence->types[type->index].filled_at = seen->origin;
  uint64_t bits = CHAR_BIT * (use->length_bytes ? use->length_bytes : seen->origin->length_bytes);
  if (bits && bits < type->size_bits && !(use->length_bytes && seen->has_its_size)) {
    cf_keep_front(program, type, bits,
                  cause_of(seen, "only its first bytes are covered by ", use->user));
  } else if (use->length_bytes && use->flags & CF_BYTES_LITERAL) {
    cf_add_pin(program, type, CF_PIN_SIZE, 0, last,
               cause_of(seen, "its size is written as a number for ", use->user));
  } else if (!use->length_bytes && !seen->has_its_size && seen->origin->fact == CF_FACT_ADDRESS &&
             use->function == seen->origin->function) {
    struct cf_cause cause =
        cause_of(seen, "a length that does not come from its size is given to ", use->user);
    cause.is_doubt = true;
    cf_keep_meaning(program, type, CF_ALL_BITS, NULL, cause);
  }
}

/* Whether a use that the trace has reached can really be one of this struct's bytes. Past a list
 * that also holds strings, `write(fd, text, strlen(text))` is reached, and is not. */
static bool is_believed(const struct reached_use *seen) {
  const struct cf_use *use = seen->use;
  struct cf_trace_state state = seen->state;
  if (use->bytes_use == CF_BYTES_MAPPED)
    return state.trust != CF_TRUST_MIXED && state.is_backward;
  if (seen->has_its_size)
    return !state.in_allocator || use->bytes_use == CF_BYTES_EXTERNAL || state.is_backward;
  if (state.position >= CF_AT_END || state.position == CF_AT_OTHER_ELEMENT)
    return false;
  bool lies_in_unseen_buffer = use->bytes_use == CF_BYTES_UNSEEN && state.is_backward &&
                               state.trust == CF_TRUST_BUFFER &&
                               seen->evidence->graph->nodes[use->node].is_slot;
  if (use->bytes_use != CF_BYTES_EXTERNAL)
    return (is_surely_meant(seen) || lies_in_unseen_buffer) && !state.in_allocator;
  if (state.in_allocator)
    return state.trust <= CF_TRUST_BUFFER;
  return state.trust == CF_TRUST_BUFFER || is_surely_meant(seen) ||
         (use->flags & CF_BYTES_LITERAL && use->length_bytes * CHAR_BIT == seen->type->size_bits);
}

/* A base class, or a first member, may stand for a whole object whose size comes with it. An empty
 * base is among the members of none. */
static void keep_longer_types(const struct reached_use *seen, struct cf_cause cause) {
  struct cf_program *program = seen->evidence->program;
  for (uint32_t i = 0; i < program->type_count; i++) {
    const struct cf_type *whole = program->types[i];
    if (whole->member_count &&
        (whole->members[0].type == seen->type || !seen->type->member_count) &&
        cf_holds_size(seen->evidence, seen->use->length_node, whole))
      cf_keep_meaning(program, whole, CF_ALL_BITS, NULL, cause);
  }
}

/* The bytes reach something that gives each a meaning by its place. */
static void see_outside_use(const struct reached_use *seen) {
  static const char *const reasons[CF_BYTES_USE_COUNT] = {
      [CF_BYTES_EXAMINED] = "the order of its bytes shows in ",
      [CF_BYTES_EXTERNAL] = "its bytes pass through ",
      [CF_BYTES_MAPPED] = "it lies in memory from ",
      [CF_BYTES_UNSEEN] = "its bytes reach code that cannot be seen: ",
      [CF_BYTES_ARGUMENT] = "it lies in bytes from a caller that cannot be seen"};
  const struct cf_use *use = seen->use;
  if (!is_believed(seen)) {
    if (use->bytes_use == CF_BYTES_EXAMINED)
      see_buffer_examined(seen);
    return;
  }
  struct cf_cause cause = cause_of(seen, reasons[use->bytes_use], use->user);
  cause.is_doubt |= use->bytes_use == CF_BYTES_UNSEEN || use->bytes_use == CF_BYTES_ARGUMENT;
  uint64_t bits = seen->state.position == CF_AT_START && use->length_bytes
                      ? use->length_bytes * CHAR_BIT
                      : CF_ALL_BITS;
  keep_meaning(seen, bits, cause);
  struct cf_type_evidence *known = &seen->evidence->types[seen->type->index];
  if (bits > known->outside_bits) {
    known->outside_bits = bits;
    known->outside_cause = cause;
  }
  if (bits > seen->type->size_bits && seen->is_exact)
    keep_longer_types(seen, cause);
  known->block_is_outside |= bits > seen->type->size_bits && (use->bytes_use == CF_BYTES_EXTERNAL ||
                                                              use->bytes_use == CF_BYTES_MAPPED);
}

/* A record that is compared or measured as a string stands for its first field, a name. One that is
 * printed or filled as a string may be a line of fixed columns. */
static bool may_run_on(const struct reached_use *seen) {
  return seen->is_exact && !strstr(seen->use->user, "cmp") && !strstr(seen->use->user, "len");
}

static void see_bytes(const struct reached_use *seen) {
  struct cf_flow_evidence *evidence = seen->evidence;
  switch (seen->use->bytes_use) {
  case CF_BYTES_READ:
  case CF_BYTES_WRITTEN:
    see_scalar(seen);
    break;
  case CF_BYTES_TEXT:
    if (seen->state.position == CF_AT_START && !seen->state.is_copy && starts_with_text(seen->type))
      cf_keep_front(evidence->program, seen->type,
                    may_run_on(seen) ? leading_text_bits(seen->type) : 1,
                    cause_of(seen, "it is read as a string by ", seen->use->user));
    break;
  case CF_BYTES_MOVED:
  case CF_BYTES_EQUATED:
    see_bulk_use(seen);
    break;
  case CF_BYTES_FREED:
    if (!seen->state.is_copy && !evidence->types[seen->type->index].freed_at)
      evidence->types[seen->type->index].freed_at = seen->origin;
    break;
  case CF_BYTES_ARGUMENT:
    if (seen->state.is_backward && !evidence->graph->functions[seen->use->function].has_callers)
      see_outside_use(seen);
    break;
  case CF_BYTES_PRINTED:
  case CF_BYTES_ERASED:
  case CF_BYTES_COUNTED:
    break;
  default:
    see_outside_use(seen);
  }
}

/* Notes another type on the node, as a circle's address finds one at `(struct shape *)p`. */
static void meet(struct cf_flow_evidence *evidence, const struct cf_use *origin,
                 struct cf_use *other, struct cf_trace_state state) {
  if (state.is_indirect != (bool)(other->flags & CF_ADDRESS_INDIRECT))
    return;
  if (other->type == origin->type) {
    bool is_put_there = origin->fact == CF_FACT_ADDRESS || state.is_copy;
    other->gets_own_type |= is_put_there;
    evidence->types[origin->type->index].comes_back |=
        is_put_there && other->fact == CF_FACT_VIEW && state.has_passed_slot;
    return;
  }
  /* A plain flow from an address to a view is found by that address's own trace. */
  if (other->fact == CF_FACT_ADDRESS &&
      !(state.is_backward &&
        (state.is_copy || state.is_indirect || other->flags & CF_ADDRESS_HOLDER)))
    return;
  if (state.trust >= CF_TRUST_SHARED &&
      (other->fact != CF_FACT_VIEW || origin->fact != CF_FACT_ADDRESS || state.is_copy ||
       other->flags & CF_ADDRESS_FRESH))
    return;
  struct cf_meeting meeting = {origin->type, origin, other, state};
  bool is_from_shared_slot = state.trust >= CF_TRUST_SHARED && state.has_passed_slot &&
                             !(other->flags & CF_ADDRESS_HOLDER);
  if ((is_from_shared_slot && other->last_from_shared_slot == origin->type) ||
      !cf_meeting_may_matter(&meeting))
    return;
  if (is_from_shared_slot)
    other->last_from_shared_slot = origin->type;
  CF_APPEND(evidence->program->arena, evidence->meetings, evidence->meeting_count, meeting);
}

static void see_use(struct cf_tracer *tracer, struct cf_use *use, struct cf_trace_state state) {
  struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_type *type = tracer->origin->type;
  if (use->fact == CF_FACT_VIEW || use->fact == CF_FACT_ADDRESS)
    meet(evidence, tracer->origin, use, state);
  else if (use->fact == CF_FACT_BYTES && !state.is_indirect)
    see_bytes(&(struct reached_use){
        evidence, type, tracer->origin, use, state,
        .is_exact = state.trust == CF_TRUST_EXACT && state.position == CF_AT_START,
        .has_its_size = (state.trust == CF_TRUST_EXACT ? cf_holds_size : cf_holds_plain_size)(
                            evidence, use->length_node, type) ||
                        cf_call_is_given_size(evidence, use->call, type)});
}

static void visit(struct cf_tracer *tracer, uint32_t node, struct cf_trace_state state) {
  struct cf_graph *graph = tracer->graph;
  for (uint32_t i = graph->nodes[node].first_use; i; i = graph->uses[i].next)
    see_use(tracer, &graph->uses[i], state);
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
         (evidence->types[type->index].size_is_a_length || !starts_with_text(type)) &&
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
    see_use(tracer, at->use, at->state);
  }
}

static void end_group(struct cf_tracer *tracer) {
  const struct cf_flow_evidence *evidence = tracer->owner;
  const struct cf_type_evidence *known = &evidence->types[tracer->origin->type->index];
  struct cf_wide_area *area = area_of(tracer);
  if (area->entered_from)
    visit_wide_area(tracer, area);
  area->entered_from = NULL;
  if (known->whole_pin_count < ENOUGH_WHOLE_PINS)
    cf_wide_area_extend(area, tracer);
}

const struct cf_trace_rules cf_object_rules = {enter_slot, cross, visit, stops_at, end_group};

void cf_pin_filled_bases(struct cf_flow_evidence *evidence) {
  struct cf_program *program = evidence->program;
  for (uint32_t i = 0; i < program->type_count; i++) {
    const struct cf_type *derived = program->types[i];
    for (uint32_t k = 0; k + 1 < derived->member_count; k++) {
      const struct cf_type *base = derived->members[k].lends_tail ? derived->members[k].type : NULL;
      if (!base || !evidence->types[base->index].filled_at)
        continue;
      struct cf_cause cause = cf_traced_cause(
          evidence, evidence->types[base->index].filled_at, NULL,
          "%s is filled or copied whole, and its tail padding could come to hold fields of %s",
          base->name, derived->name);
      cause.is_doubt = true;
      cf_add_pin(program, base, CF_PIN_LAST, base->member_count - 1, base->member_count - 1, cause);
      if (derived->members[k].size_bits < base->size_bits)
        cf_add_pin(program, derived, CF_PIN_PREFIX, 0, k + 1, cause);
    }
  }
}

#include "pins/flow/object_uses.h"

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

bool cf_is_pinned_enough(const struct cf_flow_evidence *evidence, const struct cf_type *type) {
  return evidence->types[type->index].whole_pin_count >= ENOUGH_WHOLE_PINS;
}

bool cf_starts_with_text(const struct cf_type *type) {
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
                    (struct cf_cause){.reason = "its bytes have more uses than were traced",
                                      .file = "",
                                      .is_doubt = true});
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
  cause.unseen_callee = use->call ? use->user : NULL;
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
    if (seen->state.position == CF_AT_START && !seen->state.is_copy &&
        cf_starts_with_text(seen->type))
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

void cf_see_object_use(struct cf_tracer *tracer, struct cf_use *use, struct cf_trace_state state) {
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

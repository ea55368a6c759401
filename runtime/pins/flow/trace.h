/* Follows one address or number through the graph, to every node that may hold it.
 *
 * Forwards, a value goes where it is assigned or passed. Backwards, the search asks where a pointer
 * came from, and then goes forwards again from each source: that finds the other pointers to the
 * same memory. A value that enters a function through one call leaves only through that call, so
 * callers of `xmalloc` or `copy(to, from)` are told apart (the tabulation of Reps, Horwitz and
 * Sagiv). Slots are shared by all callers, and may lower the trust in what comes out of them. */
#ifndef CF_PINS_FLOW_TRACE_H
#define CF_PINS_FLOW_TRACE_H

#include "pins/flow/graph.h"

/* Where a pointer points, from the traced object's start. */
enum cf_position {
  CF_AT_START,
  CF_AT_FIXED_DISTANCE,
  CF_AT_ANY_DISTANCE,
  CF_AT_OTHER_ELEMENT, /* a multiple of the object's size away */
  CF_AT_END,           /* at what follows it */
  CF_BEYOND_END,       /* anywhere in what follows it */
};

/* How surely a node holds the traced value, by the worst slot on the way. */
enum cf_trust {
  CF_TRUST_EXACT,  /* there was none, or it holds nothing else */
  CF_TRUST_BUFFER, /* it points to a buffer, in which other things may lie too */
  CF_TRUST_SHARED, /* it holds other structs too, as a generic container's does */
  CF_TRUST_MIXED,  /* it holds plain bytes too, which explains any use of bytes beyond it */
};

/* In bit-fields, so that a step fits in two registers. */
struct cf_trace_state {
  unsigned position : 3; /* cf_position */
  unsigned trust : 2;    /* cf_trust */
  bool is_backward : 1;
  bool is_indirect : 1;  /* the node points to a pointer or number that is traced */
  bool seeks_stores : 1; /* while indirect: the search for that pointer's sources goes on */
  bool is_copy : 1;      /* the node points to a copy of the object's bytes */
  bool in_allocator : 1; /* inside the call that was given the object's size and returned its memory
                          */
  bool is_summed : 1;    /* of a number: something was added to it */
  bool has_passed_slot : 1;
};

/* Tells states apart by all but has_passed_slot. */
static inline uint32_t cf_trace_state_bits(struct cf_trace_state state) {
  return state.position | state.trust << 3 | state.is_backward << 5 | state.is_indirect << 6 |
         state.seeks_stores << 7 | state.is_copy << 8 | state.in_allocator << 9 |
         state.is_summed << 10;
}

struct cf_trace_step {
  uint32_t node;
  uint32_t entry; /* by which the trace came into this function; 0 lets it leave to any caller */
  struct cf_trace_state state;
};

struct cf_tracer;

/* The first two may change the state, and return false to stop. */
struct cf_trace_rules {
  bool (*enter_slot)(struct cf_tracer *tracer, struct cf_node *slot, struct cf_trace_state *state);
  /* For all edges but those of `&`, loads and stores. The state has the direction already. */
  bool (*cross)(struct cf_tracer *tracer, const struct cf_edge *edge, struct cf_trace_state *state);
  void (*visit)(struct cf_tracer *tracer, uint32_t node, struct cf_trace_state state); /* or null */
  bool (*stops_at)(struct cf_tracer *tracer, struct cf_trace_step step);               /* or null */
  void (*end_group)(struct cf_tracer *tracer); /* or null; it may trace further */
};

struct cf_trace_entry;
struct cf_trace_link;

/* Starts with the first three members set. */
struct cf_tracer {
  struct cf_graph *graph;
  const struct cf_trace_rules *rules;
  void *owner;
  const struct cf_use *origin; /* of the running trace */

  struct cf_arena arena;
  struct cf_map seen, entries_by_key;
  struct cf_trace_step *steps;
  struct cf_trace_entry *entries;
  struct cf_trace_link *links;
  uint32_t step_count, entry_count, link_count, next_step;
  uint32_t step_room, entry_room, link_room; /* the most that any group has had */
  uint32_t mixed_step_count;                 /* of the group, with CF_TRUST_MIXED */
};

/* Traces of one group follow the same thing from different places. Each goes its own way up to the
 * first slot, so that each place gets its pins; beyond that, only the first to come goes on. */
void cf_trace_new_group(struct cf_tracer *tracer);

void cf_trace_from(struct cf_tracer *tracer, const struct cf_use *origin, uint32_t node,
                   struct cf_trace_state state);

/* Whether the step lies inside a call through which the trace came back to that one caller. If not,
 * what follows from the step is the same for every trace. */
bool cf_trace_returned_from(const struct cf_tracer *tracer, struct cf_trace_step step);

void cf_tracer_release(struct cf_tracer *tracer);

#endif

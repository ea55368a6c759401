#include "pins/flow/trace.h"

#include "support/numbers.h"

/* As CF_APPEND, but it first fills the room that earlier groups have left. New memory would cost
 * more than the tracing. */
#define APPEND(tracer, items, count, room, ...)                                                    \
  do {                                                                                             \
    if ((tracer)->count == (tracer)->room)                                                         \
      CF_APPEND(&(tracer)->arena, (tracer)->items, (tracer)->room, __VA_ARGS__);                   \
    (tracer)->items[(tracer)->count++] = (__VA_ARGS__);                                            \
  } while (0)

/* A function's parameter or result that was reached in one state. Its lists are links. */
struct cf_trace_entry {
  uint32_t function;
  uint32_t first_caller, first_exit;
};

struct cf_trace_link {
  uint32_t step; /* an exit; for a caller, the step before the call */
  uint32_t call;
  uint32_t next;
};

static uint64_t key_of(const struct cf_tracer *tracer, struct cf_trace_step step) {
  uint64_t trace = step.state.has_passed_slot ? 0 : (uintptr_t)tracer->origin;
  return cf_mix(trace << 16 | cf_trace_state_bits(step.state)) ^
         ((uint64_t)step.entry << 32 | step.node);
}

static void queue_step(struct cf_tracer *tracer, struct cf_trace_step step, bool may_stop) {
  struct cf_node *node = &tracer->graph->nodes[step.node];
  if (!step.node || (node->is_slot && !tracer->rules->enter_slot(tracer, node, &step.state)))
    return;
  if (node->is_slot) {
    step.entry = 0;
    step.state.has_passed_slot = true;
  }
  if (may_stop && tracer->rules->stops_at && tracer->rules->stops_at(tracer, step))
    return;
  uint32_t *seen = cf_map_entry(&tracer->arena, &tracer->seen, key_of(tracer, step));
  if (*seen == CF_MAP_ABSENT) {
    APPEND(tracer, steps, step_count, step_room, step);
    tracer->mixed_step_count += step.state.trust == CF_TRUST_MIXED;
  }
  *seen = 0;
}

static void add_step(struct cf_tracer *tracer, struct cf_trace_step step) {
  queue_step(tracer, step, true);
}

static uint32_t add_link(struct cf_tracer *tracer, struct cf_trace_link link) {
  APPEND(tracer, links, link_count, link_room, link);
  return tracer->link_count - 1;
}

static void leave(struct cf_tracer *tracer, struct cf_trace_step exit,
                  struct cf_trace_link caller) {
  const struct cf_graph *graph = tracer->graph;
  const struct cf_node *node = &graph->nodes[exit.node];
  const struct cf_call *call = &graph->calls[caller.call];
  exit.entry = tracer->steps[caller.step].entry;
  if (node->is_result) {
    exit.node = call->result;
    exit.state.is_backward = false;
    add_step(tracer, exit);
    return;
  }
  bool is_variadic = node->parameter == graph->functions[node->function].parameter_count;
  uint32_t end = is_variadic ? call->argument_count : CF_MIN(node->parameter, call->argument_count);
  for (uint32_t i = node->parameter - 1; i < end; i++) {
    exit.node = call->arguments[i];
    add_step(tracer, exit);
  }
}

static void enter(struct cf_tracer *tracer, uint32_t from_step, uint32_t call,
                  struct cf_trace_step step) {
  step.entry = 0;
  uint32_t *known = cf_map_entry(&tracer->arena, &tracer->entries_by_key, key_of(tracer, step));
  if (*known == CF_MAP_ABSENT) {
    *known = tracer->entry_count;
    APPEND(tracer, entries, entry_count, entry_room,
           (struct cf_trace_entry){tracer->graph->nodes[step.node].function, 0, 0});
  }
  step.entry = *known;
  struct cf_trace_entry *entry = &tracer->entries[step.entry];
  struct cf_trace_link caller = {from_step, call, entry->first_caller};
  entry->first_caller = add_link(tracer, caller);
  for (uint32_t i = entry->first_exit; i; i = tracer->links[i].next)
    leave(tracer, tracer->steps[tracer->links[i].step], caller);
  add_step(tracer, step);
}

/* Moves between a value and a pointer to it. Only one level is followed. */
static bool cross_level(const struct cf_edge *edge, bool is_reversed, bool was_backward,
                        struct cf_trace_state *state) {
  bool goes_to_pointer = (edge->kind == CF_FLOW_LOAD) == is_reversed;
  if (state->is_indirect == goes_to_pointer)
    return false;
  bool sought_stores = state->seeks_stores;
  state->is_indirect = goes_to_pointer;
  state->seeks_stores = goes_to_pointer && was_backward && edge->kind != CF_FLOW_STORE;
  if (edge->kind == CF_FLOW_POINT && is_reversed)
    state->is_backward = sought_stores;
  if (edge->kind == CF_FLOW_STORE)
    state->is_backward = true;
  return edge->kind != CF_FLOW_STORE || !is_reversed || sought_stores;
}

static void follow(struct cf_tracer *tracer, uint32_t index, const struct cf_edge *edge,
                   bool is_reversed) {
  struct cf_trace_step step = tracer->steps[index];
  bool was_backward = step.state.is_backward;
  step.node = is_reversed ? edge->from : edge->to;
  step.state.is_backward = is_reversed || edge->kind == CF_FLOW_CONTENT;
  bool changes_level = edge->kind >= CF_FLOW_POINT && edge->kind <= CF_FLOW_STORE;
  if (changes_level ? !cross_level(edge, is_reversed, was_backward, &step.state)
                    : !tracer->rules->cross(tracer, edge, &step.state))
    return;
  if (edge->kind == (is_reversed ? CF_EDGE_RESULT : CF_EDGE_ARGUMENT))
    enter(tracer, index, edge->detail, step);
  else
    add_step(tracer, step);
}

static void add_exit(struct cf_tracer *tracer, uint32_t index) {
  struct cf_trace_step step = tracer->steps[index];
  struct cf_trace_entry *entry = &tracer->entries[step.entry];
  entry->first_exit = add_link(tracer, (struct cf_trace_link){index, 0, entry->first_exit});
  for (uint32_t i = entry->first_caller; i; i = tracer->links[i].next)
    leave(tracer, step, tracer->links[i]);
}

static void take_step(struct cf_tracer *tracer, uint32_t index) {
  const struct cf_graph *graph = tracer->graph;
  struct cf_trace_step step = tracer->steps[index];
  const struct cf_node *node = &graph->nodes[step.node];
  if (tracer->rules->visit)
    tracer->rules->visit(tracer, step.node, step.state);

  bool is_exit = node->is_result || (node->parameter && step.state.is_backward);
  bool knows_caller =
      is_exit && step.entry && tracer->entries[step.entry].function == node->function;
  if (knows_caller)
    add_exit(tracer, index);
  else if (is_exit)
    tracer->steps[index].entry = 0; /* a lambda has reached the function around it */
  for (uint32_t i = node->first_out; i; i = graph->edges[i].next_out) {
    __builtin_prefetch(&graph->edges[graph->edges[i].next_out]);
    if (!knows_caller || graph->edges[i].kind != CF_EDGE_RESULT)
      follow(tracer, index, &graph->edges[i], false);
  }
  if (!step.state.is_backward && !step.state.seeks_stores)
    return;
  for (uint32_t i = node->first_in; i; i = graph->edges[i].next_in) {
    const struct cf_edge *edge = &graph->edges[i];
    __builtin_prefetch(&graph->edges[edge->next_in]);
    /* The facts give a copy in both directions, so it needs no reversing. */
    if ((step.state.is_backward || edge->kind == CF_FLOW_STORE) && edge->kind != CF_FLOW_CONTENT &&
        (!knows_caller || edge->kind != CF_EDGE_ARGUMENT))
      follow(tracer, index, edge, true);
  }
}

/* Edges and uses lie scattered in memory, so waiting for them took much of the time. */
static void prefetch_later_step(const struct cf_tracer *tracer) {
  enum { STEPS_AHEAD = 4 };
  const struct cf_graph *graph = tracer->graph;
  uint32_t later = CF_MIN(tracer->next_step + STEPS_AHEAD, tracer->step_count - 1);
  const struct cf_node *node = &graph->nodes[tracer->steps[later].node];
  __builtin_prefetch(&graph->edges[node->first_out]);
  __builtin_prefetch(&graph->edges[node->first_in]);
  __builtin_prefetch(&graph->uses[node->first_use]);
}

bool cf_trace_returned_from(const struct cf_tracer *tracer, struct cf_trace_step step) {
  return tracer->entries[step.entry].first_exit != 0;
}

void cf_tracer_release(struct cf_tracer *tracer) {
  cf_arena_release(&tracer->arena);
  *tracer =
      (struct cf_tracer){.graph = tracer->graph, .rules = tracer->rules, .owner = tracer->owner};
}

void cf_trace_new_group(struct cf_tracer *tracer) {
  if (!tracer->entry_room)
    tracer->arena = cf_arena_scratch(tracer->graph->program->arena);
  cf_map_clear(&tracer->seen);
  cf_map_clear(&tracer->entries_by_key);
  tracer->step_count = tracer->entry_count = tracer->link_count = tracer->next_step = 0;
  tracer->mixed_step_count = 0;
  APPEND(tracer, entries, entry_count, entry_room, (struct cf_trace_entry){0});
  add_link(tracer, (struct cf_trace_link){0});
}

void cf_trace_from(struct cf_tracer *tracer, const struct cf_use *origin, uint32_t node,
                   struct cf_trace_state state) {
  tracer->origin = origin;
  /* A trace may go on from a place at which an earlier one stopped. */
  queue_step(tracer, (struct cf_trace_step){node, 0, state}, false);
  while (tracer->next_step < tracer->step_count) {
    prefetch_later_step(tracer);
    take_step(tracer, tracer->next_step++);
  }
}

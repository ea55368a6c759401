#include "pins/order/routines.h"

#include "support/numbers.h"

enum { OPERANDS_BEFORE_ARGUMENTS = 3, GLOBAL_BIT_COUNT = 64 };

struct cf_invocation {
  struct cf_routine *caller;
  struct cf_invocation *next; /* of the same callee */
  uint64_t flags, argument_count;
  uint64_t *arguments;
};

static struct cf_routine *new_routine(struct cf_routines *routines) {
  struct cf_routine *routine = CF_NEW(routines->program->arena, struct cf_routine, 1);
  CF_APPEND(routines->program->arena, routines->all, routines->count, routine);
  return routine;
}

static struct cf_invocation *new_invocation(struct cf_routines *routines, struct cf_routine *caller,
                                            struct cf_routine *callee, uint64_t flags) {
  struct cf_invocation *invocation = CF_NEW(routines->program->arena, struct cf_invocation, 1);
  *invocation = (struct cf_invocation){.caller = caller, .next = callee->callers, .flags = flags};
  return callee->callers = invocation;
}

static uint64_t global_bit(struct cf_routines *routines, uint64_t hash) {
  uint32_t *bit = cf_map_entry(routines->program->arena, &routines->global_bits, hash);
  if (*bit == CF_MAP_ABSENT)
    *bit = routines->global_count++ % GLOBAL_BIT_COUNT;
  return UINT64_C(1) << *bit;
}

static struct cf_routine *find_routine(struct cf_routines *routines,
                                       const struct cf_program_unit *unit, uint64_t kind,
                                       uint64_t number) {
  bool is_symbol = kind == CF_ROUTINE_FUNCTION || kind == CF_ROUTINE_VIRTUAL;
  uint64_t key = is_symbol ? cf_unit_symbol(unit, number) : number;
  if (kind >= CF_ROUTINE_KIND_COUNT || (is_symbol && key == CF_NONE))
    return new_routine(routines);
  uint32_t *index = cf_map_entry(routines->program->arena, &routines->indices,
                                 key * CF_ROUTINE_KIND_COUNT + kind);
  if (*index != CF_MAP_ABSENT)
    return routines->all[*index];
  *index = routines->count;
  struct cf_routine *routine = new_routine(routines);
  routine->is_described = kind != CF_ROUTINE_FUNCTION && kind != CF_ROUTINE_POINTER;
  if (kind == CF_ROUTINE_FUNCTION)
    routine->name = routines->program->symbols[key].name;
  else if (kind == CF_ROUTINE_VIRTUAL)
    new_invocation(routines, routine, find_routine(routines, unit, CF_ROUTINE_FUNCTION, number),
                   CF_INVOCATION_FORWARDS);
  else if (kind == CF_ROUTINE_READ)
    routine->globals_read = global_bit(routines, key);
  else if (kind == CF_ROUTINE_WRITE)
    routine->globals_written = global_bit(routines, key);
  return routine;
}

static struct cf_routine *describe(struct cf_routine *routine, const uint64_t *operands) {
  routine->is_described = true;
  routine->effects.flags |= operands[0];
  routine->effects.reads |= operands[1];
  routine->effects.writes |= operands[2];
  routine->effects.results |= operands[3];
  routine->effects.returns |= operands[4];
  return routine;
}

struct cf_routine *cf_add_routine(struct cf_routines *routines, const struct cf_program_unit *unit,
                                  const uint64_t *operands) {
  return describe(find_routine(routines, unit, operands[0], operands[1]), operands + 2);
}

struct cf_routine *cf_add_step(struct cf_routines *routines, const uint64_t *operands) {
  return describe(new_routine(routines), operands);
}

void cf_add_invocation(struct cf_routines *routines, const struct cf_program_unit *unit,
                       struct cf_routine *caller, const struct cf_fact *fact) {
  const uint64_t *operands = fact->operands;
  struct cf_invocation *invocation = new_invocation(
      routines, caller, find_routine(routines, unit, operands[0], operands[1]), operands[2]);
  if (invocation->flags & CF_INVOCATION_FORWARDS)
    return;
  uint64_t count = CF_MAX(fact->count, OPERANDS_BEFORE_ARGUMENTS) - OPERANDS_BEFORE_ARGUMENTS;
  invocation->argument_count = count;
  invocation->arguments = memcpy(CF_NEW(routines->program->arena, uint64_t, count + 1),
                                 operands + OPERANDS_BEFORE_ARGUMENTS, count * sizeof *operands);
}

/* Says whether the caller has learnt anything. */
static bool pass_on(const struct cf_routine *callee, const struct cf_invocation *invocation) {
  struct cf_routine *caller = invocation->caller;
  struct cf_routine before = *caller;
  cf_add_callee(&caller->effects, &callee->effects, invocation->flags, invocation->arguments,
                invocation->argument_count);
  caller->globals_read |= callee->globals_read;
  caller->globals_written |= callee->globals_written;
  if (!caller->unseen_name)
    caller->unseen_name = callee->unseen_name;
  return memcmp(&before.effects, &caller->effects, sizeof before.effects) != 0 ||
         before.globals_read != caller->globals_read ||
         before.globals_written != caller->globals_written;
}

static void push(struct cf_routine **waiting, struct cf_routine *routine) {
  if (routine->is_waiting)
    return;
  routine->is_waiting = true;
  routine->next_waiting = *waiting;
  *waiting = routine;
}

/* A routine comes up again only when it has gained a bit, so the time is linear. */
void cf_solve_routines(struct cf_routines *routines) {
  struct cf_routine *waiting = NULL;
  for (uint32_t i = 0; i < routines->count; i++) {
    struct cf_routine *routine = routines->all[i];
    if (!routine->is_described) {
      routine->effects = (struct cf_effects){CF_EFFECT_UNSEEN, .returns = CF_PLACE_ANYWHERE};
      routine->unseen_name = routine->name && *routine->name ? routine->name : NULL;
    }
    push(&waiting, routine);
  }
  while (waiting) {
    struct cf_routine *callee = waiting;
    waiting = callee->next_waiting;
    callee->is_waiting = false;
    for (const struct cf_invocation *call = callee->callers; call; call = call->next)
      if (pass_on(callee, call))
        push(&waiting, call->caller);
  }
}

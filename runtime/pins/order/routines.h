/* Joins the units' routines, and works out what each does, its callees included. */
#ifndef CF_PINS_ORDER_ROUTINES_H
#define CF_PINS_ORDER_ROUTINES_H

#include "cachefrag_order_facts.h"
#include "pins/program/program.h"

struct cf_invocation;

/* Also a step, which has no callers. */
struct cf_routine {
  struct cf_effects effects;
  /* One bit to a variable. In a large program several share a bit, which only adds pins. */
  uint64_t globals_read, globals_written;
  const char *unseen_name; /* of one function behind CF_EFFECT_UNSEEN, if that has a name */
  const char *name;
  struct cf_invocation *callers;
  struct cf_routine *next_waiting;
  bool is_described, is_waiting;
};

/* Starts as {.program = program}. */
struct cf_routines {
  struct cf_program *program;
  struct cf_routine **all;
  uint32_t count, global_count;
  struct cf_map indices, global_bits;
};

/* These take a row's operands, from those of its routine or its cf_effects on. */
struct cf_routine *cf_add_routine(struct cf_routines *routines, const struct cf_program_unit *unit,
                                  const uint64_t *operands);
struct cf_routine *cf_add_step(struct cf_routines *routines, const uint64_t *operands);

void cf_add_invocation(struct cf_routines *routines, const struct cf_program_unit *unit,
                       struct cf_routine *caller, const struct cf_fact *fact);

void cf_solve_routines(struct cf_routines *routines);

#endif

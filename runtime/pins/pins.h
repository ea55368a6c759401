/* Works out which fields must not move, from the facts of all of a program's units.
 *
 * In: each unit's rows of cachefrag_facts.h. Out: pins, each with its reason and source line. The
 * profile's reader calls it, and so does `cachefrag apply`, with the units that it parses as well.
 *
 * program/ joins the units' types and symbols. flow/ follows addresses, sizes and offsets through
 * the program, and pins what depends on where bytes lie. order/ pins members whose initialisers or
 * destructors must run in their order. docs/internals/pin-rules.md lists the rules. */
#ifndef CF_PINS_PINS_H
#define CF_PINS_PINS_H

#include "pins/program/program.h"

struct cf_found_pins {
  const struct cf_found_pin *pins;
  uint32_t count;
};

/* Keeps only the result in the arena. */
struct cf_found_pins cf_find_pins(struct cf_arena *arena, const struct cf_facts *units,
                                  uint32_t unit_count);

#endif

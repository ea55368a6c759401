/* Pins the members whose initialisers or destructors must run in their order.
 *
 * In: the rows of cachefrag_order_facts.h. Out: CF_PIN_ORDER pins. routines.h adds to each routine
 * and step what all that it calls may do. Two steps of a sequence then keep their order unless they
 * are independent. A pin that only unseen code makes necessary is a doubt.
 *
 * In `: size(v.size()), items(std::move(v))` the second step writes what the first reads, so `size`
 * stays before `items`. cachefrag_order_facts.h defines routines, sequences and steps. */
#ifndef CF_PINS_ORDER_ORDER_H
#define CF_PINS_ORDER_ORDER_H

#include "cachefrag_order_facts.h"
#include "pins/program/program.h"

void cf_add_order_pins(struct cf_program *program);

/* What the bases of the classes of this name do as they are destroyed. */
struct cf_effects cf_effects_of_base_destructors(struct cf_program *program, const char *name);

#endif

/* Finds the pins that come from where addresses, sizes and offsets go.
 *
 * In: the linked program. Out: pins, added to it. graph.c turns the facts into a graph, and trace.c
 * follows one value through it. The rules for what is followed are in numbers.c (sizeof and
 * offsetof), slots.c (what each field and global holds), objects.c and object_uses.c (a struct's
 * address), and members.c (a member's). They leave what they find in evidence.h. overlays.c then
 * judges the types that met, by common_start.c, and type_rules.c adds what needs no trace, such as
 * the pins of unions.
 *
 *     void save(const void *p, size_t n) { fwrite(p, n, 1, file); }    // one unit
 *     save(&account, sizeof account);                                  // another
 *
 * The second line is where an account's address loses its type. The trace takes it into `p`, finds
 * fwrite's use there, and pins all of the account on that second line. Had `save` kept `p` in a
 * list that holds strings too, fwrite would count only because `n` holds the account's size.
 */
#ifndef CF_PINS_FLOW_FLOW_H
#define CF_PINS_FLOW_FLOW_H

#include "pins/program/program.h"

void cf_add_flow_pins(struct cf_program *program);

#endif

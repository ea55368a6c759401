/* Traces the address of a member. */
#ifndef CF_PINS_FLOW_MEMBERS_H
#define CF_PINS_FLOW_MEMBERS_H

#include "pins/flow/evidence.h"

/* Pins the neighbours that a use reaches from the member, and a first member whose address stands
 * for the whole object's. Uses that stay within the member pin nothing. */
extern const struct cf_trace_rules cf_member_rules;

/* A first member that is a struct may travel far as its own type. This pins it if any object of
 * that type is freed. */
void cf_pin_freed_first_member(struct cf_evidence *evidence, const struct cf_use *address);

#endif

/* Traces the address of a member. */
#ifndef CF_PINS_FLOW_MEMBERS_H
#define CF_PINS_FLOW_MEMBERS_H

#include "pins/flow/evidence.h"

/* Pins the neighbours that a use reaches from the member, and a first member whose address stands
 * for the whole object's. Uses that stay within the member pin nothing. */
extern const struct cf_trace_rules cf_member_rules;

/* container_of can lead from deep inside a first member to that member's start, which no trace
 * follows. If that is then freed, so is its holder. */
void cf_pin_freed_first_members(struct cf_flow_evidence *evidence);

#endif

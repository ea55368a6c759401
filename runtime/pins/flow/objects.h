/* Traces a struct's address once it has lost its type, and the memory that a struct is laid over.
 */
#ifndef CF_PINS_FLOW_OBJECTS_H
#define CF_PINS_FLOW_OBJECTS_H

#include "pins/flow/evidence.h"

/* Pins the bytes whose places a use depends on, and notes the other types that the trace meets. A
 * use behind a slot that holds text too counts only if its length comes from the struct's size. */
extern const struct cf_trace_rules cf_object_rules;

/* A memset of a base covers its tail padding, where a new order could put a derived class's field.
 */
void cf_pin_filled_bases(struct cf_flow_evidence *evidence);

#endif

/* Traces a struct's address once it has lost its type, and the memory that a struct is laid over.
 */
#ifndef CF_PINS_FLOW_OBJECTS_H
#define CF_PINS_FLOW_OBJECTS_H

#include "pins/flow/evidence.h"

/* Pins the fields that arithmetic on the address reaches, and hands each use to object_uses.h. */
extern const struct cf_trace_rules cf_object_rules;

#endif

/* Traces the values of sizeof and offsetof. */
#ifndef CF_PINS_FLOW_NUMBERS_H
#define CF_PINS_FLOW_NUMBERS_H

#include "pins/flow/evidence.h"

/* Notes which nodes hold each type's size or offsets. An offset that leads from an object to its
 * field is right in every order, but one that serves as a length divides the struct: it is pinned.
 */
extern const struct cf_trace_rules cf_number_rules;

#endif

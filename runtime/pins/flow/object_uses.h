/* Judges the uses that the trace of a struct's address reaches. */
#ifndef CF_PINS_FLOW_OBJECT_USES_H
#define CF_PINS_FLOW_OBJECT_USES_H

#include "pins/flow/evidence.h"

/* Pins the bytes whose places the use depends on, or notes the other type that the trace meets. A
 * use behind a slot that holds text too counts only if its length comes from the struct's size. */
void cf_see_object_use(struct cf_tracer *tracer, struct cf_use *use, struct cf_trace_state state);

/* Whether so many uses have pinned it whole that further ones would tell nothing new. */
bool cf_is_pinned_enough(const struct cf_flow_evidence *evidence, const struct cf_type *type);

bool cf_starts_with_text(const struct cf_type *type);

/* A memset of a base covers its tail padding, where a new order could put a derived class's field.
 */
void cf_pin_filled_bases(struct cf_flow_evidence *evidence);

#endif

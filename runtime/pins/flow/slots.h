/* Finds out what each field and global holds, before the traces that depend on it. */
#ifndef CF_PINS_FLOW_SLOTS_H
#define CF_PINS_FLOW_SLOTS_H

#include "pins/flow/trace.h"

/* For the addresses of structs, of members and of plain bytes. They set the slots' contents. */
extern const struct cf_trace_rules cf_slot_rules;

/* Whether the use is a pointer to bytes that becomes a `void *`, and was not one just before. */
bool cf_is_erased_text(const struct cf_graph *graph, const struct cf_use *use);

#endif

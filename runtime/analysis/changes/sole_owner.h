/* Looks for the one pointer through which a struct's objects are reached. It has to be loaded just
 * before nearly every miss of such an object, and the samples must show no object with two holders
 * and no holder with two objects. */
#ifndef CF_ANALYSIS_CHANGES_SOLE_OWNER_H
#define CF_ANALYSIS_CHANGES_SOLE_OWNER_H

#include "analysis/trace/trace.h"
#include "profile/member_values.h"

/* The member of the holder, or CF_NONE. `values` are those of the holder's members. */
uint32_t cf_find_sole_pointer(struct cf_arena *arena, const struct cf_trace *trace,
                              uint32_t holder_index, const struct cf_member_value *values,
                              uint32_t target_index);

#endif

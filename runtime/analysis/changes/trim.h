/* Looks for the one or two fields that stand between a struct and a smaller size: fields that the
 * run never read, and integers that a narrower type might hold. */
#ifndef CF_ANALYSIS_CHANGES_TRIM_H
#define CF_ANALYSIS_CHANGES_TRIM_H

#include "analysis/result/result.h"

/* The fewest fields, up to `most_fields`, whose change brings the struct to `wanted_bytes` or less
 * without breaking a pin; null if there are none. The struct's layout must be predictable. */
const struct cf_trim *cf_find_trim(struct cf_arena *arena, const struct cf_profile *profile,
                                   const struct cf_struct *record, uint64_t wanted_bytes,
                                   uint32_t most_fields);

#endif

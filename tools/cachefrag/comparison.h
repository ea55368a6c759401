/* Two analyses side by side: which layouts changed, and what that did for the same amount of work.
 * Work is measured by the exact counts of the fields that both builds have. */
#ifndef CF_TOOLS_COMPARISON_H
#define CF_TOOLS_COMPARISON_H

#include "changes.h"

struct cf_comparison cf_compare(struct cf_arena *arena, const struct cf_analysis *before,
                                const struct cf_analysis *after);

/* Whether a changed layout costs over `percent` more: beyond the noise, and enough to matter. */
bool cf_is_regression(const struct cf_comparison *comparison, const struct cf_struct_change *change,
                      double percent);

/* The change whose first edit best explains this one: an embedded struct's, or its own. */
const struct cf_struct_change *cf_root_cause(const struct cf_comparison *comparison,
                                             const struct cf_struct_change *change);

#endif

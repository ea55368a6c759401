/* Instrumentation moves globals, so bytes that a line's border separates in the profiled build may
 * well share a line in the plain one. They are judged again as if their object started on a line,
 * or the first of a few neighbours in a global array did. Whoever aligned them has put them there
 * already. */
#ifndef CF_ANALYSIS_SHARING_BORDERS_H
#define CF_ANALYSIS_SHARING_BORDERS_H

#include "analysis/sharing/hot_ranges.h"

/* Copies of those ranges of one process that would then lie otherwise, in the same order, each with
 * its assumed_line_start. */
struct cf_hot_ranges cf_list_unaligned_ranges(struct cf_arena *arena,
                                              const struct cf_profile *profile, uint32_t process,
                                              struct cf_hot_ranges all, uint32_t line_bytes);

/* Whether the plain build may have the range elsewhere in its line. malloc's blocks stay. */
bool cf_range_may_move(const struct cf_profile *profile, uint32_t process,
                       const struct cf_hot_range *range);

#endif

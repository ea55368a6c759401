/* How much more work one run did than another, by the exact counts of the fields that both have. */
#ifndef CF_TOOLS_WORK_H
#define CF_TOOLS_WORK_H

#include "layout_change.h"

struct cf_work {
  struct cf_count_ratio *ratios;
  size_t count;
};

/* `origins` is that of cf_layout_change. `share` is the struct's part of the program's cost. */
void cf_work_add_struct(struct cf_arena *arena, struct cf_work *work,
                        const struct cf_struct *before, const struct cf_struct *after,
                        const uint32_t *origins, double share);

/* Later to earlier, or 0 where the runs have no counts in common. It is a median, since a change to
 * the code may use some fields more often for the same work. */
double cf_work_ratio(struct cf_arena *arena, struct cf_work *work);

#endif

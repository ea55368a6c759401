/* The time that a change saves outside the sampled code: in the allocator, and in page faults.
 * A pool may also cost some, in its lock and by parting objects from their neighbours. */
#ifndef CF_ANALYSIS_CHANGES_HEAP_TIME_H
#define CF_ANALYSIS_CHANGES_HEAP_TIME_H

#include "analysis/changes/judge.h"

/* The share of the run that it takes to first touch these bytes, and to allocate and free these
 * objects by malloc and not from a pool. It is 0 where the run was not timed. */
double cf_heap_time_share(const struct cf_judge *judge, double saved_bytes,
                          uint64_t pooled_objects);

/* What the run would lose if the objects came from a pool, beyond what a replay shows. */
struct cf_pool_cost {
  double time_share;
  double parted_share;       /* of the misses: those whose visits also use a neighbour */
  enum cf_obstacle obstacle; /* the larger part's cause */
};

struct cf_pool_cost cf_pool_cost(const struct cf_judge *judge, const struct cf_subject *subject);

#endif

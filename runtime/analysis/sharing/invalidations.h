/* What the threads of one round cost each other on one line. The order of the threads' accesses is
 * left out, since it depends on the cores that were free: only who writes and reads which bytes,
 * and how often, counts. */
#ifndef CF_ANALYSIS_SHARING_INVALIDATIONS_H
#define CF_ANALYSIS_SHARING_INVALIDATIONS_H

#include "analysis/sharing/hot_ranges.h"
#include "analysis/sharing/rounds.h"

/* One thread's writes take the line away from another thread. */
struct cf_invalidation {
  const struct cf_hot_range *written;
  const struct cf_hot_range *victim;
  double misses;        /* the victim's, over all the work that its burst stands for */
  bool is_true_sharing; /* the victim uses the very bytes that are written */
  enum cf_overlap overlap;
};

typedef void cf_invalidation_handler(void *context, const struct cf_invalidation *invalidation);

/* `ranges` are all those of one line, by thread. */
void cf_find_invalidations(const struct cf_round *round, const struct cf_hot_range *ranges,
                           uint32_t range_count, cf_invalidation_handler *handle, void *context);

#endif

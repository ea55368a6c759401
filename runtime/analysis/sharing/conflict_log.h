/* Sums the invalidations of all rounds by the fields that they are between, and leaves out chance,
 * true sharing and threads that take turns. */
#ifndef CF_ANALYSIS_SHARING_CONFLICT_LOG_H
#define CF_ANALYSIS_SHARING_CONFLICT_LOG_H

#include "analysis/sharing/conflict.h"
#include "analysis/sharing/invalidations.h"

struct cf_sharing_summary {
  struct cf_conflict *conflicts;         /* worst first; their sides have no stacks yet */
  struct cf_field_ref *contended_fields; /* truly shared */
  uint32_t conflict_count, contended_field_count;
};

struct cf_conflict_log;

struct cf_conflict_log *cf_conflict_log_new(struct cf_arena *arena,
                                            const struct cf_profile *profile);

/* Call it for each burst of a round, before the round's invalidations. */
void cf_conflict_log_add_burst(struct cf_conflict_log *log, const struct cf_burst *burst,
                               struct cf_spin_flags flags);

void cf_conflict_log_add(struct cf_conflict_log *log, const struct cf_round *round,
                         const struct cf_invalidation *invalidation);

/* Returns `summary`, which is empty or another log's, with what this log shows added. */
struct cf_sharing_summary cf_conflict_log_sum_up(struct cf_arena *arena,
                                                 struct cf_conflict_log *log,
                                                 struct cf_sharing_summary summary);

#endif

/* Sums the clashes of all rounds by the fields that they are between, and sifts out chance, true
 * sharing and threads that take turns. */
#ifndef CF_ANALYSIS_SHARING_CONFLICT_LOG_H
#define CF_ANALYSIS_SHARING_CONFLICT_LOG_H

#include "analysis/sharing/conflict.h"
#include "analysis/sharing/invalidations.h"

struct cf_sharing_verdict {
  struct cf_conflict *conflicts; /* worst first; their sides have no stacks yet */
  struct cf_contention *contentions;
  uint32_t conflict_count, contention_count;
};

struct cf_clash_log;

struct cf_clash_log *cf_clash_log_new(struct cf_arena *arena, const struct cf_profile *profile);

/* Call it for each party of a round, before the round's clashes. */
void cf_clash_log_add_burst(struct cf_clash_log *log, const struct cf_burst *burst,
                            struct cf_flags flags);

void cf_clash_log_add_clash(struct cf_clash_log *log, const struct cf_round *round,
                            const struct cf_clash *clash);

struct cf_sharing_verdict cf_clash_log_weigh(struct cf_arena *arena, struct cf_clash_log *log);

#endif

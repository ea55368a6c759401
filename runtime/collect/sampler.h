/* Sampling: now and then a round begins, and each busy thread traces one burst of its accesses.
 * Instrumented code drives it through __cachefrag_sample; these are the collector's hooks. */
#ifndef CF_COLLECT_SAMPLER_H
#define CF_COLLECT_SAMPLER_H

#include "collect/threads.h"
#include "support/arena.h"

/* These five need the lock. The first two run on the thread itself. */
void cf_sampler_start_thread(struct cf_thread *thread);
void cf_sampler_end_thread(struct cf_thread *thread);

/* In a forked child: drops all that the parent sampled. */
void cf_sampler_forget(void);

/* Empties the profile's samples, and samples densely again as for a new run. */
void cf_sampler_reset(void);

/* Ends the bursts that are under way. */
void cf_sampler_pause(void);

/* Completes the profile's bursts and stacks, and keeps them still until the second call. Both need
 * the shield but not the lock. */
void cf_sampler_before_report(struct cf_arena *arena);
void cf_sampler_after_report(void);

#endif

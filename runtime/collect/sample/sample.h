/* Sampling. Tracing every access would be slow, so threads trace only short bursts, and each burst
 * is weighted by the untraced work that it stands for. Work is the unit of progress: the number of
 * accesses that instrumented code expects to have made.
 *
 * Instrumented code calls the sampler when its countdown runs out, and the sampler adds bursts and
 * stacks to the profile:
 *
 *   round 7                        round 8
 *   |                              |
 *   [=burst=]...p....p....p....p...[=burst=]...p....p      thread 0
 *   ..[=burst=]...p....p....p....p...[=burst=]...p...      thread 1
 *
 * Between bursts a thread polls (p) to see whether a new round has begun. In a burst it encodes its
 * events in batches.
 *
 *   schedule   when rounds begin             reservoir  the bursts that are kept, and their weights
 *   trace      the burst under way           waits      whether a thread waited or was preempted
 *   timed_loads  how long misses take       run_time   how long the work takes
 *   stacks     copies of call stacks         unwind     from those copies to frames
 *   regions    which addresses are globals, or shared with other processes
 */
#ifndef CF_COLLECT_SAMPLE_H
#define CF_COLLECT_SAMPLE_H

#include "collect/count/threads.h"
#include "collect/sample/stacks.h"

/* ---- For __cachefrag_sample, from the cheapest way to the dearest ---- */

/* Above 0 only while the thread traces. */
extern CF_THREAD_LOCAL int64_t cf_batch_work_left;

/* Returns whether the thread is in the middle of a batch, and if so lets it trace on. */
static inline bool cf_sampler_continue_batch(void) {
  int64_t work_left = cf_batch_work_left + __cachefrag_thread.countdown;
  if (work_left <= 0)
    return false;
  cf_batch_work_left = work_left;
  __cachefrag_thread.countdown = 0;
  return true;
}

/* Ends a batch or polls. Returns false if the thread needs cf_sampler_step_locked as well. */
bool cf_sampler_step(const struct cf_check *check);

/* With the lock: flushes the thread's work, and ends or starts its burst. `thread` is the caller's
 * record, or null if it or the unit could not be registered. */
void cf_sampler_step_locked(struct cf_thread *thread);

/* Where the runtime cannot be entered: lets the thread run untraced for a while. */
void cf_sampler_postpone(void);

/* ---- Events in the life of a thread or the process; all need the lock ---- */

/* Both run on the thread itself. */
void cf_sampler_start_thread(struct cf_thread *thread);
void cf_sampler_end_thread(struct cf_thread *thread);

/* In a forked child: drops all that the parent sampled. */
void cf_sampler_after_fork(void);

/* Empties the profile's samples, and samples densely again as for a new run. */
void cf_sampler_reset(void);

/* The first ends the bursts that are under way. The time between the two is not the run's. */
void cf_sampler_pause(void);
void cf_sampler_resume(void);

/* Pauses, and then keeps the profile's bursts unchanged until the second call. */
void cf_sampler_before_report(void);
void cf_sampler_after_report(void);

#endif

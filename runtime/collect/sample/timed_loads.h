/* Times some loads of each burst, without hardware counters. A tracing body records a group of
 * accesses before it makes them. For a while it also hands the group over, and each load that is
 * likely to miss is made first here, between two readings of the clock.
 *
 *   [ batch ][ batch ][ batch: timed ][ batch ] ...
 *
 * The timing starts once the analysis will be able to tell a hit from a miss: when the burst has
 * used as many lines as an L1 cache holds, or has gone on for long without. */
#ifndef CF_COLLECT_SAMPLE_TIMED_LOADS_H
#define CF_COLLECT_SAMPLE_TIMED_LOADS_H

#include "cachefrag_abi.h"

#include <stdbool.h>

enum { CF_RECENT_LINES = 512 };

/* One burst's; it starts as all zeros. It lies at the thread's trace_limit. */
struct cf_load_timer {
  uint32_t recent_lines[CF_RECENT_LINES]; /* by their number, modulo the slots */
  uint32_t new_line_count, warming_event_count;
  uint32_t loads_left, events_left; /* to time, and to look at */
  uint32_t timed_count;             /* in this batch */
  bool has_started;
};

/* Call it after each batch. Returns how many of its events were timed. */
uint32_t cf_timer_end_batch(struct cf_load_timer *timer, const struct cf_event *events,
                            uint32_t event_count);

/* Whether the next batch is to be timed. */
static inline bool cf_timer_is_running(const struct cf_load_timer *timer) {
  return timer->loads_left && timer->events_left;
}

#endif

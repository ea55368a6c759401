/* Whether a thread that was off the CPU had chosen to wait, or was only preempted. Threads that are
 * both runnable would run side by side on more cores, so they can share a line falsely even where
 * they take turns on one. A thread that waits may be waiting for a hand-over. */
#ifndef CF_COLLECT_SAMPLE_WAITS_H
#define CF_COLLECT_SAMPLE_WAITS_H

#include "collect/system/clock.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

/* One thread's own; it starts as all zeros. Every call may change errno. */
struct cf_waits {
  uint64_t seen_ns;  /* when it was last seen running */
  uint64_t ready_ns; /* the time before that, unless it has waited since */
  uint64_t awake_ns; /* when it was first seen after its last wait */
  long voluntary_switches, involuntary_switches;
  bool was_preempted;
  struct rusage usage; /* scratch, since the host's stack may be tiny */
};

/* Notes that the thread is running. It asks the kernel only after a long gap. */
void cf_waits_update_cheaply(struct cf_waits *waits);

/* The same, but it always asks. */
void cf_waits_update(struct cf_waits *waits);

/* The same where only the runtime's own lock can have made the thread wait. */
void cf_waits_update_after_lock(struct cf_waits *waits);

/* Whether the thread has lost its core against its will since the last call. */
bool cf_waits_take_preemption(struct cf_waits *waits);

#endif

#include "collect/sample/waits.h"

#include <sys/syscall.h>
#include <unistd.h>

enum {
  /* A thread that was seen this recently is taken to have run on, which saves a system call. */
  LONG_GAP_NS = 100 * 1000,
  /* The kernel counts sched_yield as involuntary, so more than this is waiting too. */
  MAX_PREEMPTIONS = 2,
};

void cf_waits_update_cheaply(struct cf_waits *waits) {
  uint64_t now_ns = cf_monotonic_ns();
  if (now_ns - waits->seen_ns > LONG_GAP_NS)
    cf_waits_update(waits);
  else
    waits->seen_ns = waits->ready_ns = now_ns;
}

void cf_waits_update(struct cf_waits *waits) {
  const struct rusage *usage = &waits->usage;
  bool has_waited = syscall(SYS_getrusage, RUSAGE_THREAD, &waits->usage) != 0 || !waits->seen_ns ||
                    usage->ru_nvcsw != waits->voluntary_switches ||
                    usage->ru_nivcsw - waits->involuntary_switches > MAX_PREEMPTIONS;
  uint64_t now_ns = cf_monotonic_ns();
  waits->ready_ns = has_waited ? now_ns : waits->seen_ns;
  waits->awake_ns = has_waited ? now_ns : waits->awake_ns;
  waits->seen_ns = now_ns;
  waits->was_preempted |= !has_waited && usage->ru_nivcsw != waits->involuntary_switches;
  waits->voluntary_switches = usage->ru_nvcsw;
  waits->involuntary_switches = usage->ru_nivcsw;
}

void cf_waits_update_after_lock(struct cf_waits *waits) {
  uint64_t awake_ns = waits->awake_ns;
  cf_waits_update(waits);
  if (awake_ns)
    waits->awake_ns = awake_ns;
}

bool cf_waits_take_preemption(struct cf_waits *waits) {
  bool was_preempted = waits->was_preempted;
  waits->was_preempted = false;
  return was_preempted;
}

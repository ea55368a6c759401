/* Call stacks for the report. While the host works, a few checks only copy the registers and the
 * top of the stack; the copies are unwound when a report is made. */
#ifndef CF_COLLECT_SAMPLE_STACKS_H
#define CF_COLLECT_SAMPLE_STACKS_H

#include "cachefrag_abi.h"

#include <stdbool.h>

/* The place in instrumented code whose countdown ran out. */
struct cf_check {
  const struct cf_unit_handle *unit;
  uint32_t function_site; /* process-wide */
  const void *thunk;      /* where __cachefrag_sample returns to */
};

/* Counts the host's stack, and copies it if it is new and there is room. It runs on a spare stack,
 * which gives the `registers`. It never waits, and may change errno. */
void cf_stacks_note(const struct cf_check *check, uint32_t thread, const uint64_t *registers);

/* Adds STACK and MODULE chunks for the copies that have none yet. The caller is inside the
 * runtime, on a large stack, and does not hold the lock. Without memory it adds none. Returns
 * whether there are any copies, which it takes a new process to unwind. */
bool cf_stacks_save(void);

/* Starts counting afresh. Needs the lock. */
void cf_stacks_clear(void);

/* In a forked child: drops the parent's copies. */
void cf_stacks_after_fork(void);

#endif

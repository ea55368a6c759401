/* Entering and leaving the runtime. While a thread is inside, no signal handler runs on it, other
 * sanitizers ignore it, and host code that it calls (a static program's memcpy) is not counted.
 * Leaving restores errno, the signal mask, and the floating-point modes and flags. */
#ifndef CF_COLLECT_SYSTEM_HOST_STATE_H
#define CF_COLLECT_SYSTEM_HOST_STATE_H

#include "cachefrag_abi.h"
#include "collect/system/system.h"

struct cf_host_state {
  uint64_t signal_mask;
  uint64_t float_state;
  int error_number;
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the ABI names it. */
extern CF_THREAD_LOCAL struct cf_thread_state __cachefrag_thread;

extern CF_THREAD_LOCAL bool cf_in_runtime;

/* Returns false, having done nothing, if the thread is inside already. */
bool cf_enter_runtime(struct cf_host_state *host);
void cf_leave_runtime(const struct cf_host_state *host);

#endif

/* Keeps the runtime's work and the host apart. While a thread's shield is up, no signal handler
 * runs on it, other sanitizers ignore it, and host code that it calls (an instrumented memcpy, say)
 * is not counted. Lowering it restores errno and the floating-point modes and flags. */
#ifndef CF_COLLECT_SHIELD_H
#define CF_COLLECT_SHIELD_H

#include <stdbool.h>
#include <stdint.h>

#define CF_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define CF_EXPORT __attribute__((visibility("default")))

struct cf_shield {
  uint64_t host_signal_mask;
  uint32_t host_float_state;
  int host_errno;
};

extern CF_THREAD_LOCAL bool cf_shield_is_up;

/* Returns false, having done nothing, if it is up already. */
bool cf_shield_raise(struct cf_shield *shield);
void cf_shield_lower(const struct cf_shield *shield);

#endif

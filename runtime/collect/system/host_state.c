#include "collect/system/host_state.h"

#include "collect/system/cpu.h"

#include <errno.h>

/* TSan sees what the C library does for us but not our lock, so it would report races. MSan sees
 * none of our stores. */
/* NOLINTBEGIN(bugprone-reserved-identifier): their names. */
__attribute__((weak)) CF_EXPORT void AnnotateIgnoreWritesBegin(const char *file, int line);
__attribute__((weak)) CF_EXPORT void AnnotateIgnoreWritesEnd(const char *file, int line);
__attribute__((weak)) CF_EXPORT void __msan_scoped_disable_interceptor_checks(void);
__attribute__((weak)) CF_EXPORT void __msan_scoped_enable_interceptor_checks(void);
__attribute__((weak)) CF_EXPORT void __tsan_init(void);
/* NOLINTEND(bugprone-reserved-identifier) */

CF_THREAD_LOCAL struct cf_thread_state __cachefrag_thread = {.counters_base = CF_UNATTACHED};
CF_THREAD_LOCAL bool cf_in_runtime;

bool cf_enter_runtime(struct cf_host_state *host) {
  if (cf_in_runtime)
    return false;
  host->error_number = errno;
  host->signal_mask = cf_block_signals(~CF_SYNCHRONOUS_SIGNALS);
  host->float_state = cf_swap_float_state(CF_DEFAULT_FLOAT_STATE);
  cf_in_runtime = true;
  /* Instrumented code must now ask for its counters, and gets scratch ones. */
  __atomic_store_n(&__cachefrag_thread.counters_base, CF_UNATTACHED, __ATOMIC_RELAXED);
  if (__tsan_init && AnnotateIgnoreWritesBegin)
    AnnotateIgnoreWritesBegin(__FILE_NAME__, __LINE__);
  if (__msan_scoped_disable_interceptor_checks)
    __msan_scoped_disable_interceptor_checks();
  return true;
}

void cf_leave_runtime(const struct cf_host_state *host) {
  if (__msan_scoped_enable_interceptor_checks)
    __msan_scoped_enable_interceptor_checks();
  if (__tsan_init && AnnotateIgnoreWritesEnd)
    AnnotateIgnoreWritesEnd(__FILE_NAME__, __LINE__);
  cf_in_runtime = false;
  cf_swap_float_state(host->float_state);
  cf_set_signal_mask(host->signal_mask);
  errno = host->error_number;
}

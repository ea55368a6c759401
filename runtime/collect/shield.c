#include "collect/shield.h"

#include "collect/stack_machine.h"
#include "collect/system.h"
#include "collect/threads.h"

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

CF_THREAD_LOCAL bool cf_shield_is_up;

bool cf_shield_raise(struct cf_shield *shield) {
  if (cf_shield_is_up)
    return false;
  shield->host_errno = errno;
  shield->host_signal_mask = cf_block_signals(~CF_SYNCHRONOUS_SIGNALS);
  shield->host_float_state = cf_swap_float_state(CF_DEFAULT_FLOAT_STATE);
  cf_shield_is_up = true;
  __atomic_store_n(&__cachefrag_thread.counters_base, CF_UNATTACHED, __ATOMIC_RELAXED);
  if (__tsan_init && AnnotateIgnoreWritesBegin)
    AnnotateIgnoreWritesBegin(__FILE_NAME__, __LINE__);
  if (__msan_scoped_disable_interceptor_checks)
    __msan_scoped_disable_interceptor_checks();
  return true;
}

void cf_shield_lower(const struct cf_shield *shield) {
  if (__msan_scoped_enable_interceptor_checks)
    __msan_scoped_enable_interceptor_checks();
  if (__tsan_init && AnnotateIgnoreWritesEnd)
    AnnotateIgnoreWritesEnd(__FILE_NAME__, __LINE__);
  cf_shield_is_up = false;
  cf_swap_float_state(shield->host_float_state);
  cf_set_signal_mask(shield->host_signal_mask);
  errno = shield->host_errno;
}

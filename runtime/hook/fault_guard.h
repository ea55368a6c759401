/* Keeps a bug in the report from becoming the host's crash. */
#ifndef CF_HOOK_FAULT_GUARD_H
#define CF_HOOK_FAULT_GUARD_H

#include <stdbool.h>

/* A seccomp filter may kill a process for the guard's system calls, and for any that would tell of
 * the filter. The first of these reads a file, and the second tries the calls in a copy of the
 * process. Use each only where the runtime does the like anyway. */
bool cf_has_no_seccomp_filter(void);
bool cf_guard_survives_trial(void);

/* Calls the function, and abandons it if it faults, aborts or overflows its stack. Returns the
 * signal that stopped it, or 0. Afterwards the host's handlers, mask and signal stack are as they
 * were, and signals that were the host's have gone to the host.
 *
 * It needs the reporting lock and a large stack. Where the kernel refuses new handlers, the
 * function runs unguarded. */
int cf_run_guarded(void (*function)(void *argument), void *argument);

#endif

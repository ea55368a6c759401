/* A report may start on a thread's last few kilobytes of stack. */
#ifndef CF_HOOK_OWN_STACK_H
#define CF_HOOK_OWN_STACK_H

#include <stdbool.h>

/* Calls the function on a large stack, in the C locale, where the thread cannot be cancelled.
 * Returns false if there is no memory for the stack. */
bool cf_run_on_own_stack(void (*function)(void *argument), void *argument);

#endif

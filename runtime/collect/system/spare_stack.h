/* Instrumented code may run on the last few hundred bytes of a signal handler's or a coroutine's
 * stack, so the runtime does all but its smallest steps on a stack of its own. */
#ifndef CF_COLLECT_SYSTEM_SPARE_STACK_H
#define CF_COLLECT_SYSTEM_SPARE_STACK_H

#include <stdint.h>

/* `registers` are those that unwinding needs (cpu.h), as they were on the stack that was left. */
typedef void cf_stack_work(void *argument, const uint64_t *registers);

/* Does the work with signals blocked, and keeps errno and the wide vector registers. If there is no
 * memory for a stack, it stays on the caller's, and `registers` is null. */
void cf_run_on_spare_stack(cf_stack_work *work, void *argument);

/* Fills `registers`, and does the work on the stack that lies below them. They start on 16 bytes.
 * Signals must be blocked: the kernel would take a handler's own stack to be free again. */
void cf_call_on_stack(void *argument, uint64_t *registers, cf_stack_work *work);

#endif

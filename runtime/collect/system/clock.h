/* The clocks: the kernel's, and whether the processor's own may be read. Calls may change errno. */
#ifndef CF_COLLECT_SYSTEM_CLOCK_H
#define CF_COLLECT_SYSTEM_CLOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether some thread has turned the processor's clock off, so that reading it would kill. */
extern atomic_bool cf_cpu_clock_is_off;

/* Asks the kernel about this thread. It is done only once, at the start, since a sandbox that comes
 * later may not allow the question. From then on instrumented code tells the runtime. */
void cf_check_cpu_clock(void);

/* Whether the system call turns the clock on or off. The number may be CF_CALL_OF_PRCTL. */
bool cf_call_switches_cpu_clock(long number, long argument);

uint64_t cf_monotonic_ns(void);
uint64_t cf_thread_cpu_ns(void);

/* Of all the process's threads. The kernel counts the last two in timer ticks, so only their ratio
 * is of use. */
struct cf_cpu_times {
  uint64_t exact_ns, coarse_ns, coarse_user_ns;
};

struct cf_cpu_times cf_process_cpu_times(void);

#endif

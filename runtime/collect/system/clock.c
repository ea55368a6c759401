#include "collect/system/clock.h"

#include "cachefrag_timing.h"

#include <linux/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Linux's numbers for the calling process's CPUCLOCK_PROF and CPUCLOCK_VIRT. Sandboxes allow
 * clock_gettime far more often than getrusage, which would say the same. */
enum { COARSE_CPU_CLOCK = -8, COARSE_USER_CLOCK = -7 };

atomic_bool cf_cpu_clock_is_off;

void cf_check_cpu_clock(void) {
  int mode = PR_TSC_ENABLE;
  syscall(SYS_prctl, PR_GET_TSC, &mode, 0L, 0L, 0L);
  if (mode != PR_TSC_ENABLE)
    cf_cpu_clock_is_off = true;
}

bool cf_call_switches_cpu_clock(long number, long argument) {
  return ((int)number == CF_CALL_OF_PRCTL || (int)number == SYS_prctl) &&
         (int)argument == PR_SET_TSC;
}

static uint64_t in_ns(struct timespec time) {
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static uint64_t ask_kernel_ns(clockid_t clock) {
  struct timespec now = {0};
  syscall(SYS_clock_gettime, clock, &now);
  return in_ns(now);
}

/* The C library avoids the kernel by reading the processor's clock. */
uint64_t cf_monotonic_ns(void) {
  if (cf_cpu_clock_is_off)
    return ask_kernel_ns(CLOCK_MONOTONIC);
  struct timespec now = {0};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return in_ns(now);
}

uint64_t cf_thread_cpu_ns(void) { return ask_kernel_ns(CLOCK_THREAD_CPUTIME_ID); }

struct cf_cpu_times cf_process_cpu_times(void) {
  return (struct cf_cpu_times){ask_kernel_ns(CLOCK_PROCESS_CPUTIME_ID),
                               ask_kernel_ns(COARSE_CPU_CLOCK), ask_kernel_ns(COARSE_USER_CLOCK)};
}

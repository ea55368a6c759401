/* The guard is a set of signal handlers. Making the report in a copy of the process would isolate
 * more, but the copy has none of the host's descriptors to print to. */
#include "hook/fault_guard.h"

#include "collect/system/system.h"
#include "support/isolated.h"
#include "support/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { SIGNAL_STACK_BYTES = 64 << 10, TRIAL_TIMEOUT_MS = 3000, STATUS_BYTES = 4096 };

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

/* The kernel's struct. The C library would add a flag of its own when it put an action back. */
struct kernel_action {
  void (*handler)(int, siginfo_t *, void *);
  uint64_t rest[3];
};

static struct kernel_action host_actions[NSIG]; /* by signal */

struct guard {
  ucontext_t escape;
  volatile sig_atomic_t signal_number;
};

/* Set only on the guarded thread, while the function runs. */
static CF_THREAD_LOCAL struct guard *volatile active_guard;

static bool exchange_action(int number, const struct kernel_action *action,
                            struct kernel_action *previous) {
  return syscall(SYS_rt_sigaction, number, action, previous, sizeof(uint64_t)) == 0;
}

static bool is_sent(const siginfo_t *info) { return info->si_code <= 0; }

static bool is_own_abort(const siginfo_t *info) {
  return info->si_signo == SIGABRT && info->si_code == SI_TKILL && info->si_pid == cf_process_id();
}

/* Has the kernel deliver the signal again, so that the host's mask, flags and default action all
 * apply. A fault simply recurs. On the guarded thread the signal waits, as others do. */
static void hand_to_host(int number, siginfo_t *info, ucontext_t *interrupted) {
  int error = errno;
  if (active_guard)
    sigaddset(&interrupted->uc_sigmask, number);
  exchange_action(number, &host_actions[number], NULL);
  if (is_sent(info))
    syscall(SYS_rt_tgsigqueueinfo, cf_process_id(), cf_thread_id(), number, info);
  errno = error;
}

static void on_fault(int number, siginfo_t *info, void *interrupted) {
  struct guard *guard = active_guard;
  if (guard && (!is_sent(info) || is_own_abort(info))) {
    guard->signal_number = number;
    setcontext(&guard->escape);
  }
  hand_to_host(number, info, interrupted);
}

static void install_handler(int number) {
  struct sigaction action = {.sa_sigaction = on_fault,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  sigfillset(&action.sa_mask);
  if (exchange_action(number, NULL, &host_actions[number]))
    sigaction(number, &action, NULL);
}

/* Another thread may have installed a handler meanwhile, which stays. */
static void remove_handler(int number) {
  struct kernel_action current = {0};
  if (exchange_action(number, NULL, &current) && current.handler == on_fault)
    exchange_action(number, &host_actions[number], NULL);
}

static int call_with_escape(void (*function)(void *argument), void *argument, uint64_t mask) {
  struct guard guard = {0};
  getcontext(&guard.escape);
  if (guard.signal_number == 0) {
    active_guard = &guard;
    uint64_t previous_mask = cf_set_signal_mask(mask);
    function(argument);
    cf_set_signal_mask(previous_mask);
  }
  active_guard = NULL;
  return guard.signal_number;
}

int cf_run_guarded(void (*function)(void *argument), void *argument) {
  /* It lies above the function's frames, so it survives their overflow. */
  char signal_stack[SIGNAL_STACK_BYTES];
  stack_t host_stack;
  bool has_stack =
      syscall(SYS_sigaltstack, &(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack},
              &host_stack) == 0;
  uint64_t faults = 0;
  for (size_t i = 0; i < CF_LENGTH(fault_signals); i++) {
    install_handler(fault_signals[i]);
    faults |= CF_SIGNAL_BIT(fault_signals[i]);
  }
  /* A signal that is handed to the host must stay blocked until its handlers are all back. */
  uint64_t mask = cf_block_signals(faults);
  int signal_number = call_with_escape(function, argument, mask & ~faults);
  for (size_t i = 0; i < CF_LENGTH(fault_signals); i++)
    remove_handler(fault_signals[i]);
  if (has_stack)
    syscall(SYS_sigaltstack, &host_stack, NULL);
  cf_set_signal_mask(mask);
  return signal_number;
}

bool cf_has_no_seccomp_filter(void) {
  char status[STATUS_BYTES] = "";
  int descriptor = cf_open("/proc/thread-self/status", O_RDONLY);
  if (descriptor < 0)
    return false;
  syscall(SYS_read, descriptor, status, sizeof status - 1);
  cf_close(descriptor);
  return strstr(status, "\nSeccomp:\t0\n") != NULL;
}

static void do_nothing(void *unused) { (void)unused; }

static void try_guard(const void *input, void *result) {
  (void)input;
  cf_run_guarded(do_nothing, result);
}

bool cf_guard_survives_trial(void) {
  struct cf_isolated copy = cf_start_isolated(try_guard, NULL, 0);
  bool has_survived = cf_await_isolated(&copy, TRIAL_TIMEOUT_MS);
  cf_release_isolated(&copy);
  return has_survived;
}

// Handlers count exactly while they interrupt threads that start, count and end, also on a small
// alternate stack. The host's errno, signal mask, dispositions and timers stay as they were.
// RUN: %fresh && %cc -O2 -pthread %s -o host && %profiled ./host > out
// RUN: %counts run.* >> out && FileCheck %s < out
// CHECK: handled [[HANDLED:[0-9]+]]
// CHECK: work.handler loads=0 stores=[[HANDLED]];
// CHECK: work.worker loads=0 stores=10000000;
#include "Inputs/host.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/time.h>

static struct work {
  long handler, worker;
} work;
static atomic_long handled;

static void handle(int number) {
  (void)number;
  TOUCH(1, work, handler);
  handled++;
}

static void mask_alarm(int how) {
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  pthread_sigmask(how, &alarm, NULL);
}

static void *worker(void *unused) {
  mask_alarm(SIG_UNBLOCK);
  errno = EDOM;
  TOUCH(50000, work, worker);
  REQUIRE(errno == EDOM);
  return unused;
}

static void *first_count_on_small_stack(void *unused) {
  size_t page_bytes = (size_t)getpagesize();
  stack_t stack = {NULL, 0, (size_t)sysconf(_SC_MINSIGSTKSZ) + 4096};
  char *guard = mmap(NULL, page_bytes + stack.ss_size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(guard, page_bytes, PROT_NONE);
  stack.ss_sp = guard + page_bytes;
  REQUIRE(sigaltstack(&stack, NULL) == 0);
  for (int i = 0; i < 20000; i++)
    raise(SIGUSR1);
  return unused;
}

static void describe_signals(struct sigaction *actions, sigset_t *mask) {
  for (int number = 1; number < NSIG; number++)
    sigaction(number, NULL, &actions[number]);
  pthread_sigmask(SIG_BLOCK, NULL, mask);
}

int main(void) {
  static struct sigaction actions[NSIG];
  sigset_t mask;
  struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART | SA_ONSTACK};
  sigaction(SIGALRM, &action, NULL);
  sigaction(SIGUSR1, &action, NULL);
  mask_alarm(SIG_BLOCK);
  run_thread(first_count_on_small_stack, NULL);

  struct itimerval timer = {{0, 100}, {0, 100}};
  setitimer(ITIMER_REAL, &timer, NULL);
  for (int i = 0; i < 200; i++)
    run_thread(worker, NULL);
  REQUIRE(getitimer(ITIMER_REAL, &timer) == 0 && timer.it_interval.tv_usec == 100);
  REQUIRE(getitimer(ITIMER_PROF, &timer) == 0 && timer.it_interval.tv_usec == 0);

  describe_signals(actions, &mask);
  for (int number = 1; number < NSIG; number++) {
    REQUIRE(sigismember(&mask, number) != 1 || number == SIGALRM);
    REQUIRE(actions[number].sa_handler == SIG_DFL || actions[number].sa_handler == SIG_IGN ||
            actions[number].sa_handler == handle);
  }
  printf("handled %ld\n", handled);
}

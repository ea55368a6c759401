// Handlers that run instrumented code and jump out of it neither stop sampling nor change errno.
// RUN: %cc -O2 -pthread %s -o %t
// RUN: %sampled:sampling_rate=1000 %t
// RUN: %bursts %t.profile 'bursts >= 100' 'accesses > 2e7' 'max(places)[0] > 200'
#include "Inputs/work.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

static sigjmp_buf restart;
static volatile sig_atomic_t signal_count;

static void interrupt(int signal_number) {
  work(200);
  if (++signal_count % 4 == 0)
    siglongjmp(restart, signal_number);
}

static void *work_once(void *unused) {
  work(100);
  return unused;
}

int main(void) {
  // Once there has been a second thread, the sampler also calls the kernel when it polls.
  pthread_t thread;
  work(100);
  pthread_create(&thread, NULL, work_once, NULL);
  pthread_join(thread, NULL);

  static volatile long steps;
  if (!sigsetjmp(restart, 1)) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{.tv_usec = 100}, {.tv_usec = 100}}, NULL);
  }
  for (; steps < 5000; steps++) {
    errno = EDOM;
    work(10000);
    if (errno != EDOM)
      return 1;
  }
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

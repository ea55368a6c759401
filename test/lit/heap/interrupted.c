// The census never holds the host up. Here a signal handler allocates from an arena while its
// thread may be inside the census, another jumps out of it, and forks come while a second thread
// allocates.
// RUN: %fresh && %cc -O2 -pthread %s -o host && %profiled ./host
// RUN: %census run.* | grep '^page: .* carve arena'
#include "case.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNALS = 200, FORKS = 10 };

/* So large that each one is followed. */
struct page {
  long value;
  char rest[1 << 15];
};

static _Thread_local sigjmp_buf restart;
static atomic_int signal_count;
static atomic_bool is_done;

__attribute__((noinline)) static void *carve(size_t bytes) {
  static char arena[8 * sizeof(struct page)];
  static atomic_size_t used_bytes;
  return arena + atomic_fetch_add(&used_bytes, bytes) % sizeof arena;
}

static void allocate(void) {
  errno = EDOM;
  struct page *page = carve(sizeof *page);
  KEEP(page);
  if (errno != EDOM)
    _exit(1);
  REPEAT(1, page, page->value = 1);
}

static void on_signal(int number) {
  (void)number;
  allocate();
  if (++signal_count > SIGNALS)
    siglongjmp(restart, 1);
}

static void *allocate_until_done(void *unused) {
  while (!is_done)
    allocate();
  return unused;
}

int main(void) {
  pthread_t thread;
  sigset_t alarms;
  sigemptyset(&alarms);
  sigaddset(&alarms, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &alarms, NULL);
  pthread_create(&thread, NULL, allocate_until_done, NULL);
  for (int i = 0, status = 0; i < FORKS; i++) {
    if (fork() == 0) {
      REPEAT(3, &is_done, allocate());
      _exit(0);
    }
    if (wait(&status) < 0 || status != 0)
      return 1;
  }
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
  sigsetjmp(restart, 1);
  pthread_sigmask(SIG_UNBLOCK, &alarms, NULL);
  while (signal_count < SIGNALS + 20)
    allocate();
  pthread_sigmask(SIG_BLOCK, &alarms, NULL);
  is_done = 1;
  return pthread_join(thread, NULL);
}

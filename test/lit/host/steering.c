// Reset, pause and resume reach every thread, and the profile is right at each moment, even for a
// process that is killed while paused.
// RUN: %fresh && %cc -O2 -pthread %s -o host
// RUN: status=0; %profiled ./host 2> err || status=$?; test $status = 137
// RUN: FileCheck %s --check-prefix=NOW < err && %counts run.* | FileCheck %s
// NOW: warm_up
// NOW: SUMMARY: cachefrag:
// CHECK: counts:
// CHECK-NEXT: phases.measured loads=0 stores=4000;
// CHECK-NEXT: end
//
// Without the flag the header needs no library, and is clean in old and new C and C++.
// RUN: %plain_cc -I%build/include -pthread %s -o plain
// RUN: for compiler in "%plain_cc -std=c89" "%plain_cxx -xc++" "gcc -std=c89" "%cc -std=c89"; do \
// RUN:   $compiler -I%build/include -Wall -Wextra -pedantic -Werror -fsyntax-only \
// RUN:     %S/Inputs/every_macro.c || exit 1; \
// RUN: done
#include "Inputs/host.h"

#include <cachefrag/cachefrag.h>

static struct phases {
  long measured;
} phases;
static struct warm_up {
  long rounds;
} warm_up;
static pthread_barrier_t barrier;

__attribute__((noinline)) static void touch(int is_measured) {
  if (is_measured) {
    TOUCH(1, phases, measured);
  } else {
    TOUCH(1, warm_up, rounds);
  }
}

/* Both threads do the work of a phase, and then wait while the main one steers. */
static void run_phase(int phase) {
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < 1000; i++)
    touch(phase % 2);
  pthread_barrier_wait(&barrier);
}

static void *follow(void *unused) {
  for (int phase = 0; phase <= 4; phase++)
    run_phase(phase);
  return unused;
}

int main(void) {
  pthread_barrier_init(&barrier, NULL, 2);
  start_thread(follow, NULL);
  run_phase(0);
  errno = EDOM;
  cachefrag_report();
  cachefrag_reset();
  cachefrag_reset();
  REQUIRE(errno == EDOM);
  run_phase(1);
  cachefrag_pause();
  cachefrag_pause();
  run_phase(2);
  cachefrag_resume();
  run_phase(3);
  cachefrag_pause();
  run_phase(4);
  raise(SIGKILL);
}

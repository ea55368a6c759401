// A profile that cannot be written costs a warning, and the host runs on and reports.
// RUN: %fresh && %cc -O1 -pthread %s -o host
// RUN: env CACHEFRAG_OPTIONS=profile=missing/run ./host 2>&1 | FileCheck %s -DWHY="No such file"
// RUN: env CACHEFRAG_OPTIONS=profile=host/run ./host 2>&1 | FileCheck %s -DWHY="Not a directory"
// RUN: mkfifo pipe && env CACHEFRAG_OPTIONS=profile=pipe ./host 2>&1 \
// RUN:   | FileCheck %s -DWHY="Not a regular file" && test -p pipe
// RUN: (ulimit -f 0 && exec %profiled ./host) 2>&1 | FileCheck %s -DWHY="File too large"
// RUN: test -z "$(find . -name 'run*')"
// CHECK: warning: cannot write the profile /{{.*}}: [[WHY]]
// CHECK: SUMMARY: cachefrag:
//
// One that cannot grow keeps what it has, and says that it is incomplete.
// RUN: (ulimit -f 24 && exec %profiled ./host) 2>&1 | FileCheck %s --check-prefix=GROW
// RUN: cachefrag report run.* 2>&1 | grep -i 'incomplete\|missing'
// GROW: warning: cannot extend the profile {{.*}}: File too large; it will be incomplete
// GROW-NOT: warning
// GROW: SUMMARY: cachefrag:
//
// One that has outgrown its first mapping gets another, here once the limit is lifted.
// RUN: rm run.* && (ulimit -S -f 64 && exec %profiled ./host lift) 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIFT
// RUN: %counts run.* | grep 'server.requests loads=0 stores=2000000;'
// LIFT-NOT: warning
// LIFT: SUMMARY: cachefrag:
#include "Inputs/host.h"

enum { THREAD_COUNT = 100 };

static struct server {
  long requests;
} server;
static pthread_barrier_t barrier;

static void *serve(void *unused) {
  TOUCH(20000, server, requests);
  pthread_barrier_wait(&barrier);
  return unused;
}

static void lift_size_limit(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = limit.rlim_max;
  REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

int main(int argc, char **argv) {
  if (strcmp(argv[argc - 1], "lift") == 0)
    lift_size_limit();
  pthread_t threads[THREAD_COUNT];
  pthread_barrier_init(&barrier, NULL, THREAD_COUNT);
  for (int i = 0; i < THREAD_COUNT; i++)
    threads[i] = start_thread(serve, NULL);
  for (int i = 0; i < THREAD_COUNT; i++)
    pthread_join(threads[i], NULL);
}

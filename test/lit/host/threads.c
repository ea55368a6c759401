// Counts are exact over threads that ran together, thousands of short ones on the smallest stacks,
// and one that still waits at exit. Dead threads leave no memory or file space behind.
// RUN: %fresh && %cc -O2 -pthread %s -o host
// RUN: ./host 2>&1 | FileCheck %s --check-prefix=REPORT
// RUN: env CACHEFRAG_OPTIONS=profile=run:sampling_rate=0 ./host && %counts run | FileCheck %s
// RUN: test "$(stat -c %%s run)" -lt 200000
// REPORT: SUMMARY: cachefrag:
// CHECK: tally.brief loads=0 stores=4000;
// CHECK: tally.busy loads=0 stores=4000000;
// CHECK: tally.parked loads=0 stores=77;
#include "Inputs/host.h"

#include <limits.h>

static struct tally {
  long busy, brief, parked;
} tally;
static sem_t is_parked;

static void *busy(void *unused) {
  TOUCH(1000000, tally, busy);
  return unused;
}

static void *brief(void *unused) {
  TOUCH(1, tally, brief);
  return unused;
}

static void *park(void *unused) {
  TOUCH(77, tally, parked);
  sem_post(&is_parked);
  pause();
  return unused;
}

static void run_brief_threads(int count) {
  pthread_attr_t tiny;
  pthread_attr_init(&tiny);
  pthread_attr_setstacksize(&tiny, PTHREAD_STACK_MIN);
  for (int i = 0; i < count; i++) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, &tiny, brief, NULL) == 0 && pthread_join(thread, NULL) == 0);
  }
}

int main(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; i++)
    threads[i] = start_thread(busy, NULL);
  for (int i = 0; i < 4; i++)
    pthread_join(threads[i], NULL);

  run_brief_threads(400);
  long before_kib = status_kib("VmRSS:");
  run_brief_threads(3600);
  REQUIRE(status_kib("VmRSS:") - before_kib < 2048);

  sem_init(&is_parked, 0, 0);
  start_thread(park, NULL);
  sem_wait(&is_parked);
}

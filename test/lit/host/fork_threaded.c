// A child of a process whose other threads are busy inside the runtime neither hangs nor inherits
// their counts, and may start threads of its own.
// RUN: %fresh && %cc -O1 -pthread %s -o host
// RUN: env CACHEFRAG_OPTIONS=profile=run.%%p:report=0 ./host && %counts run.* | FileCheck %s
// CHECK: work.child loads=0 stores=600;
// CHECK-NEXT: work.handler loads=0 stores=30;
// CHECK-NEXT: work.worker loads=0 stores=2000;
#include "Inputs/host.h"

static struct work {
  long worker, child, handler;
} work;

static void *touch_worker(void *unused) {
  TOUCH(1, work, worker);
  return unused;
}

static void *touch_child(void *unused) {
  TOUCH(10, work, child);
  return unused;
}

static void *churn(void *unused) {
  for (int i = 0; i < 1000; i++)
    run_thread(touch_worker, NULL);
  return unused;
}

static void in_child(void) { TOUCH(1, work, handler); }

int main(void) {
  pthread_atfork(NULL, NULL, in_child);
  pthread_t threads[] = {start_thread(churn, NULL), start_thread(churn, NULL)};
  for (int i = 0; i < 30; i++) {
    pid_t child = fork();
    if (child == 0) {
      touch_child(NULL);
      run_thread(touch_child, NULL);
      exit(0);
    }
    await_success(child);
  }
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
}

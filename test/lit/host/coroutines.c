// A coroutine that comes back from a call on another thread counts in that thread's block, while
// the thread that it left counts on.
// RUN: %fresh && %cc -O2 -pthread %s -o host && %profiled ./host && %counts run.* | FileCheck %s
// CHECK: task.steps loads=0 stores=12000000;
#include "Inputs/host.h"

#include <ucontext.h>

enum { STEPS = 3000000 };

static struct task {
  long steps;
} task;
static ucontext_t coroutine, scheduler;
static char stack[32 * 1024];

__attribute__((noinline)) static void step_twice(int yields) {
  for (int half = 0; half < 2; half++) {
    TOUCH(STEPS, task, steps);
    if (yields)
      swapcontext(&coroutine, &scheduler);
  }
}

static void body(void) { step_twice(1); }

static void *resume(void *unused) {
  swapcontext(&scheduler, &coroutine);
  return unused;
}

int main(void) {
  getcontext(&coroutine);
  coroutine.uc_stack.ss_sp = stack;
  coroutine.uc_stack.ss_size = sizeof stack;
  makecontext(&coroutine, body, 0);
  resume(NULL);
  pthread_t thread = start_thread(resume, NULL);
  step_twice(0);
  pthread_join(thread, NULL);
}

// What a call keeps from happening is not counted, and calls of pure functions are not merged.
// RUN: %expect %s %t --levels=0,2,3
// expect: field steps.entered stores=30
// expect: field steps.survived stores=20
// expect: field steps.found loads=20 stores=20
// expect: field steps.assigned stores=20
// expect: field steps.faulted stores=5
// expect: field steps.recovered stores=0
// expect: field steps.pure loads=3
// expect: field steps.after_exit stores=0
#include "case.h"
#include <setjmp.h>
#include <signal.h>

struct steps {
  long entered, survived, found, assigned, faulted, recovered, pure, after_exit;
} steps;
static sigjmp_buf way_out;

__attribute__((noinline)) static struct steps *find(long turn) {
  if (turn % 3 == 0)
    siglongjmp(way_out, 1);
  return &steps;
}

static void straight(long turn) {
  steps.entered = 1;
  find(turn);
  steps.survived = 1;
}
static void in_base(long turn) { find(turn)->found++; }
static void in_value(long turn) { steps.assigned = find(turn) != NULL; }

static void on_fault(int number) { siglongjmp(way_out, number); }
static void fault(long turn) {
  static int *volatile nowhere;
  steps.faulted = turn;
  *(volatile int *)nowhere = 1;
  steps.recovered = 1;
}

static void attempt(void (*step)(long), long times) {
  for (volatile long turn = 0; turn < times; turn++)
    if (!sigsetjmp(way_out, 1))
      step(turn);
}

__attribute__((pure, noinline)) static long peek(const struct steps *from) { return from->pure; }

int main(int argc, char **argv) {
  signal(SIGSEGV, on_fault);
  attempt(straight, 30);
  attempt(in_base, 30);
  attempt(in_value, 30);
  attempt(fault, 5);
  printf("%ld\n", peek(&steps) + peek(&steps) + peek(&steps));
  if (argv[argc] == NULL)
    exit(4);
  steps.after_exit = 1;
}

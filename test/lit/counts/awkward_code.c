// Code that must not be copied, moved or aligned differently.
// RUN: %expect %s %t --levels=0,2
// RUN: %expect %s %t --levels=2 --flags=-static
// expect: field wire.inner loads=2 stores=1
// expect: field machine.steps loads=3000001 stores=3000000
// expect: field machine.labelled stores=1
// expect: field machine.jumped stores=1
// expect: field machine.depth loads=2000000
// expect: field processor.level loads=2
#include "case.h"

typedef float lanes __attribute__((vector_size(16)));
struct aligned {
  lanes values;
};
struct __attribute__((packed)) wire {
  char kind;
  struct aligned inner;
};

__attribute__((noinline)) static float misaligned(struct wire *wire) {
  wire->inner.values = wire->inner.values + 1;
  return wire->inner.values[0];
}

struct machine {
  long steps, labelled, jumped, depth;
} machine;

__attribute__((noinline)) static long interpret(const char *program) {
  static void *const handlers[] = {&&step, &&repeat, &&stop};
  const char *next = program;
  long rounds = 1000000;
  goto *handlers[(int)*next++];
step:
  machine.steps++;
  goto *handlers[(int)*next++];
repeat:
  if (--rounds)
    next = program;
  goto *handlers[(int)*next++];
stop:
  return machine.steps;
}

__attribute__((noinline)) static void define_label(void) {
  machine.labelled = 1;
  __asm__ volatile("defined_once:");
}

__attribute__((noinline)) static void jump_from_assembly(void) {
  __asm__ goto("" : : : : skipped);
  machine.jumped = 1;
skipped:;
}

__attribute__((noinline)) static long descend(long levels) {
  if (levels == machine.depth + 1)
    return levels;
  __attribute__((musttail)) return descend(levels - 1);
}

// A static program runs this before it has thread-local storage.
struct processor {
  int level;
} processor;
__attribute__((noinline)) static int level(void) { return processor.level; }
static int portable(void) { return 1; }
static int (*choose(void))(void) { return level() ? NULL : portable; }
int chosen(void) __attribute__((ifunc("choose")));

int main(void) {
  define_label();
  jump_from_assembly();
  printf("%g %ld %ld %d\n", misaligned(line_aligned(1, sizeof(struct wire))),
         interpret("\0\0\0\1\2"), descend(2000000), chosen() + level());
}

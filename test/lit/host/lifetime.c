// Accesses count from ifunc resolvers and the preinit array, which run before libc is ready, to the
// last destructor, and the exit report comes after all of them.
// RUN: %fresh && %cc -O1 -c %s -o host.o
// RUN: for link in "" -static-libsan -static; do \
// RUN:   %cc $link host.o -o host && env CACHEFRAG_OPTIONS=profile=run ./host > out 2>&1; \
// RUN:   FileCheck %s --check-prefix=OUT < out && %counts run | FileCheck %s || exit 1; \
// RUN: done
// OUT: last words
// OUT: SUMMARY: cachefrag:
// CHECK: phases.at_exit loads=0 stores=4;
// CHECK-NEXT: phases.constructor loads=0 stores=3;
// CHECK-NEXT: phases.destructor loads=0 stores=5;
// CHECK-NEXT: phases.preinit loads=0 stores=2;
// CHECK-NEXT: phases.resolver loads=0 stores=1;
#include "Inputs/host.h"

static struct phases {
  long resolver, preinit, constructor, at_exit, destructor;
} phases;

static int chosen(void) { return 0; }

__attribute__((used)) static int (*resolve(void))(void) {
  TOUCH(1, phases, resolver);
  return chosen;
}
int dispatched(void) __attribute__((ifunc("resolve")));

static void preinit(void) { TOUCH(2, phases, preinit); }
__attribute__((used, section(".preinit_array"))) static void (*preinit_entry)(void) = preinit;

__attribute__((constructor(101))) static void first(void) { TOUCH(3, phases, constructor); }

static void at_exit(void) { TOUCH(4, phases, at_exit); }

__attribute__((destructor(101))) static void last(void) {
  TOUCH(5, phases, destructor);
  puts("last words");
}

int main(void) {
  atexit(at_exit);
  return dispatched();
}

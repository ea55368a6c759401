// Each side gets its field, its access's line and its callers; on one core too, and without -g.
// RUN: %cc -O2 -g -pthread %s -o %t
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile %t 2>&1 | FileCheck %s
// RUN: %cc -O2 -pthread %s -o %t.bare
// RUN: %on_one_core %t.bare 2>&1 | FileCheck %s --check-prefix=BARE
//
// A program that was rebuilt since the run names no frames.
// RUN: cp %t.bare %t && cachefrag report %t.profile | FileCheck %s --check-prefix=REBUILT
//
// RUN: %expect %s %t.expect
// flags: -pthread
// expect: finding ring false-sharing
// expect: apart ring produced consumed
// expect: first ring
#include "crew.h"

struct ring {
  long produced, consumed, capacity;
};

static struct ring *ring;

__attribute__((noinline)) static void bump(long *count) {
  REPEAT(STEPS_PER_BATCH, count, ++*count);
}

__attribute__((noinline)) static void produce(void) {
  KEEP(ring->capacity);
  bump(&ring->produced);
  KEEP(ring);
}

__attribute__((noinline)) static void consume(void) {
  bump(&ring->consumed);
  KEEP(ring);
}

static void batch(int thread) { (thread ? consume : produce)(); }

int main(void) {
  ring = line_aligned(1, sizeof *ring);
  run_crew(2, batch);
}

// CHECK:      False sharing within one object
// CHECK-NEXT:   writes ring.produced
// CHECK-NEXT:     #0 bump {{.*}}two_writers.c:[[#BUMP:]]
// CHECK-NEXT:     #1 produce {{.*}}two_writers.c:[[#BUMP+5]]
// CHECK:        writes ring.consumed
// CHECK-NEXT:     #0 bump {{.*}}two_writers.c:[[#BUMP]]
// CHECK-NEXT:     #1 consume {{.*}}two_writers.c:[[#BUMP+10]]
// CHECK:      Suggested order, 72 bytes

// BARE:       writes ring.produced
// BARE-NEXT:    #0 bump {{.*}}two_writers.c:{{[0-9]+}}
// BARE-NEXT:    #1 produce
// BARE:       writes ring.consumed
// BARE-NEXT:    #0 bump
// BARE-NEXT:    #1 consume

// REBUILT:      #0 bump {{.*}}two_writers.c:{{[0-9]+}}
// REBUILT-NEXT: #1 {{.*}}two_writers.c.tmp+0x

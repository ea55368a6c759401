// Where a pin forbids the padding, the report says what that costs, and --unpin gives the patch.
// RUN: rm -rf %t && git init -q %t && cd %t && cp %s . && %cc -O2 -pthread -I%S pinned.c -o app
// RUN: env CACHEFRAG_OPTIONS=profile=run ./app 2>&1 >/dev/null | FileCheck %s
// RUN: cachefrag report --format=sarif run | grep 'Without its pins, a new layout would'
// RUN: cachefrag apply --unpin=ring run | grep '^+.*cachefrag_padding_1'
#include "crew.h"

struct ring {
  long produced;
  long consumed;
};

static struct ring *ring;

static void batch(int thread) {
  if (thread) {
    REPEAT(STEPS_PER_BATCH, ring, ring->consumed++);
  } else {
    REPEAT(STEPS_PER_BATCH, ring, ring->produced++);
  }
}

int main(void) {
  ring = line_aligned(1, sizeof *ring);
  run_crew(2, batch);
  // CHECK:     False sharing within one object
  // CHECK:     Without these pins, a new layout would avoid
  // CHECK:     --unpin={{.*}}pinned.c:[[#@LINE+2]]
  // CHECK-NOT: Suggested order
  return fwrite(ring, sizeof *ring, 1, stdout) != 1;
}

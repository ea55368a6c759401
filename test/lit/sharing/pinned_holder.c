// Padding would move what follows the struct in its holder, so the holder's pins can forbid it.
// RUN: %cc -O2 -pthread %s -o %t && %t 2>&1 | FileCheck %s --check-prefixes=CHECK,FREE
// RUN: %cc -O2 -pthread -DPINNED %s -o %t && %t 2>&1 | FileCheck %s --check-prefixes=CHECK,PINNED
#include "crew.h"

struct ring {
  long produced, consumed;
};

struct channel {
  struct ring ring;
  long capacity;
};

static struct channel *channel;

static void batch(int thread) {
  struct ring *ring = &channel->ring;
  if (thread) {
    REPEAT(STEPS_PER_BATCH, ring, ring->consumed++);
  } else {
    REPEAT(STEPS_PER_BATCH, ring, ring->produced++);
  }
}

int main(void) {
  channel = line_aligned(1, sizeof *channel);
#ifdef PINNED
  *(long *)((char *)channel + 16) = 1;
#endif
  run_crew(2, batch);
}

// CHECK:      False sharing within one object
// FREE:       Suggested order, 72 bytes
// PINNED-NOT: Suggested order

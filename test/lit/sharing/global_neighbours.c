// A line's border parts two elements of a global array, but only where this build put the array.
// Elements that take a line each are apart in every build.
// RUN: %expect %s %t --levels=2
// flags: -pthread
// expect: finding slot false-sharing
// expect: no-finding wide false-sharing
#include "crew.h"

struct slot {
  long count, spare;
};

struct wide {
  long first, gap[6], last;
};

static _Alignas(64) char storage[512];
static char *volatile start = storage; // the code cannot tell that it uses a global

static void batch(int thread) {
  struct slot *slot = (struct slot *)(start + 48) + thread;
  struct wide *wide = (struct wide *)(start + 256) + thread;
  if (thread) {
    REPEAT(STEPS_PER_BATCH, slot, slot->count++; wide->first++);
  } else {
    REPEAT(STEPS_PER_BATCH, slot, slot->count++; wide->last++);
  }
}

int main(void) { run_crew(2, batch); }

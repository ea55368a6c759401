// A line's border parts the two fields, but only because of where this build put the object.
// RUN: %expect %s %t --levels=2
// flags: -pthread
// expect: finding pair false-sharing
// expect: no-finding padded false-sharing
#include "crew.h"

struct pair {
  long left, right;
};

struct padded {
  long left;
  char gap[56];
  long right;
};

static _Alignas(64) char storage[512];

static void batch(int thread) {
  struct pair *pair = (struct pair *)(storage + 56);
  struct padded *padded = (struct padded *)(storage + 256 + 56);
  if (thread) {
    REPEAT(STEPS_PER_BATCH, storage, pair->left++; padded->left++);
  } else {
    REPEAT(STEPS_PER_BATCH, storage, pair->right++; padded->right++);
  }
}

int main(void) { run_crew(2, batch); }

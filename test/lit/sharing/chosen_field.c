// Optimisation makes one increment out of the two, and the struct must still be known.
// RUN: %expect %s %t --levels=0,1,2
// flags: -pthread
// expect: finding pair false-sharing
// expect: apart pair left right
#include "crew.h"

struct pair {
  long left, right;
};

static struct pair *pair;

static void batch(int thread) {
  REPEAT(STEPS_PER_BATCH, pair, {
    if (thread)
      pair->left++;
    else
      pair->right++;
  });
}

int main(void) {
  pair = line_aligned(1, sizeof *pair);
  run_crew(2, batch);
}

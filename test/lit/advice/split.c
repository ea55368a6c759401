// A sweep over one-line elements uses an eighth of each: no order helps, but a split would.
// RUN: %expect %s %t --levels=2
// expect: finding star split
// expect: no-suggestion star
#include "case.h"

struct star {
  float position, velocity;
  double mass, age, radius;
  char name[32];
};

int main(void) {
  enum { COUNT = 50000 };
  struct star *stars = line_aligned(COUNT, sizeof *stars);
  REPEAT(20, stars, for (int i = 0; i < COUNT; i++) stars[i].position += stars[i].velocity + 1);
  printf("%g\n", stars[1].position);
}

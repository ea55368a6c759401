// Every field is as busy as every other, but two phases each use only half of them.
// RUN: %expect %s %t --levels=2
// expect: together cell x0 x1 x2 x3 x4 x5 x6 x7
// expect: together cell y0 y1 y2 y3 y4 y5 y6 y7
// expect: saves cell 0.5
#include "case.h"

struct cell {
  long x0, x1, y0, x2, y1, y2, x3, y3, y4, x4, x5, y5, x6, y6, y7, x7;
};

int main(void) {
  enum { COUNT = 50000 };
  struct cell *cells = line_aligned(COUNT, sizeof *cells);
  uint64_t seed = 1;
  long sum = 0;
  REPEAT(300000, cells, {
    struct cell *a = &cells[next_index(&seed, COUNT)];
    struct cell *b = &cells[next_index(&seed, COUNT)];
    sum += a->x0 + a->x1 + a->x2 + a->x3 + a->x4 + a->x5 + a->x6 + a->x7;
    sum += b->y0 + b->y1 + b->y2 + b->y3 + b->y4 + b->y5 + b->y6 + b->y7;
  });
  printf("%ld\n", sum);
}

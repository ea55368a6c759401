// Steps between 16-byte elements also fit malloc's 32. The census tells that they lie in an array.
// RUN: %expect --levels=2 %s %t
// expect: finding point split
#include "case.h"

struct point {
  float hot;
  int cold[3];
};

int main(void) {
  enum { COUNT = 2000000 };
  struct point *points = calloc(COUNT, sizeof *points);
  REPEAT(20, points, for (int i = 0; i < COUNT; i++) points[i].hot += 1);
  printf("%g\n", points[5].hot);
  free(points);
}

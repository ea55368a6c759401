/* Loads x 100 times here, and y 10 times in the library. */
#include "point.h"

static struct point points[100] = {{1, 2}};

int main(void) {
  long sum = 0;
  for (int i = 0; i < 100; i++)
    sum += points[i].x;
  for (int i = 0; i < 10; i++)
    sum += height(&points[i]);
  return sum == 3 ? 0 : 1;
}

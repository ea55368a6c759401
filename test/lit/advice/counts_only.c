// Without samples the busy fields go onto one line, and a struct that has them there is left alone.
// RUN: %expect %s %t --flags=-fno-sanitize-cachefrag-sampling
// RUN: %expect %s %t.short --levels=2
// expect: first spread
// expect: together spread head middle tail
// expect: no-suggestion compact
#include "case.h"

struct spread {
  char head;
  char first_gap[70];
  int middle;
  char second_gap[70];
  long tail;
};

struct compact {
  long head, tail;
  char rest[200];
};

int main(void) {
  static struct spread spread;
  static struct compact compact;
  KEEP(&compact);
  REPEAT(500, &spread, spread.tail += spread.head + spread.middle);
  REPEAT(2000, &compact, compact.tail += compact.head);
  printf("%ld\n", spread.tail + compact.tail);
}

// Each struct misses only in a phase that is shorter than the usual distance between two bursts.
// With more precision, the samples meet them all.
// RUN: %cc -O2 %s -o %t
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:precision=8:%fixed_cache %t
// RUN: cachefrag report --format=json %t.profile > %t.json
// RUN: %python %S/../Inputs/holds.py %t.json \
// RUN:   "sum(0.75 < s.get('misses', 0) / 2e6 < 1.25 for s in structs) == 16"
#include "case.h"

enum { COUNT = 1 << 15, SHORT_STEPS = 2000000, LONG_STEPS = 15000000 };

struct steady {
  long value;
};

#define PHASE(name)                                                                                \
  {                                                                                                \
    struct name {                                                                                  \
      long value;                                                                                  \
      char rest[56];                                                                               \
    } *items = memory;                                                                             \
    REPEAT(LONG_STEPS, &steady, steady.value++);                                                   \
    REPEAT(SHORT_STEPS, items, steady.value += items[next_index(&seed, COUNT)].value);             \
  }
#define PHASES(name) PHASE(name##1) PHASE(name##2) PHASE(name##3) PHASE(name##4)

int main(void) {
  void *memory = line_aligned(COUNT, 64);
  struct steady steady = {0};
  uint64_t seed = 1;
  PHASES(a) PHASES(b) PHASES(c) PHASES(d)
}

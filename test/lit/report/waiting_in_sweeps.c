// A tight loop can outrun the L2 cache, unless each pass waits for the last. The times are made up:
// 0.55 ns for a line of the L2 cache, and 1.1 ns for a product and a sum.
// DEFINE: %{run} = env CACHEFRAG_OPTIONS=%fixed_cache:report=0:profile=%t.profile %t

// RUN: %cc -O2 %s -o %t && %{run}
// RUN: %python %inputs/set_times.py %t.profile 0.55
// RUN: cachefrag report %t.profile | FileCheck %s --check-prefix=FREE
// FREE: Waiting for it takes {{[3-7][0-9]}}% of the time. The advice would save about {{[3-5][0-9]}}%

// RUN: %cc -O2 '-DSTEP=sum = sum * 0x12345679 + item->first' -DKIB=6144 %s -o %t && %{run}
// RUN: %python %inputs/set_times.py %t.profile 1.1
// RUN: cachefrag report %t.profile | FileCheck %s --check-prefix=CHAIN
// CHAIN: Waiting for memory takes {{<1|0}}% of the run's
#include "case.h"

#ifndef STEP
#define STEP sum += item->first + item->last
#define KIB 256
#endif

struct item {
  uint64_t first;
  char cold[56];
  uint64_t last;
  char rest[56];
};

__attribute__((noinline)) static uint64_t sweep(const struct item *items, size_t count) {
  uint64_t sum = 0;
  for (const struct item *item = items; item < items + count; item++)
    STEP;
  return sum;
}

int main(int argc, char **argv) {
  (void)argv;
  size_t count = (size_t)argc * KIB * 1024 / sizeof(struct item);
  struct item *items = line_aligned(count, sizeof *items);
  uint64_t sum = 0;
  REPEAT((1 << 22) / KIB, items, sum += sweep(items, count));
  return sum != 0;
}

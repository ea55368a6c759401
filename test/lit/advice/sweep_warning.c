// An order that only leaves gaps in a sweep over small objects comes with a warning.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s sweep.c
// DEFINE: %{run} = env CACHEFRAG_OPTIONS=profile=run.profile:report=0:%fixed_cache ./sweep
// RUN: %cc -O2 sweep.c -o sweep && %{run}
// RUN: cachefrag report run.profile | FileCheck %s
// RUN: cachefrag report --format=sarif run.profile | FileCheck %s
// RUN: cachefrag apply run.profile 2>&1 | FileCheck %s
// CHECK: before you keep it: sweeps still fetch the lines that it skips
// RUN: cachefrag report --format=json run.profile | FileCheck %s --check-prefix=JSON
// JSON: "may_slow_sweeps": true

// So does one for two arrays that are swept side by side.
// RUN: %cc -O2 sweep.c -o sweep '-DINDEX=(i+i%%2*COUNT)/2' && %{run}
// RUN: cachefrag report run.profile | FileCheck %s

// Larger objects need none, and nor do visits at random.
// DEFINE: %{unwarned} = cachefrag report run.profile | FileCheck %s --check-prefix=UNWARNED
// RUN: %cc -O2 sweep.c -o sweep -DBYTES=256 && %{run} && %{unwarned}
// RUN: %cc -O2 sweep.c -o sweep '-DINDEX=next_index(&seed,COUNT)' && %{run}
// RUN: %{unwarned}
// UNWARNED:     Suggested order
// UNWARNED-NOT: before you keep it
#include "case.h"

#ifndef BYTES
#define BYTES 144
#endif
#ifndef INDEX
#define INDEX i
#endif

struct item {
  long price;
  char name[64];
  long quantity;
  char notes[BYTES - 80];
};

int main(void) {
  enum { COUNT = 20000 };
  struct item *items = line_aligned(COUNT, sizeof *items);
  uint64_t seed = 1;
  long sum = 0;
  REPEAT(
      40, items, for (size_t i = 0; i < COUNT; i++) {
        const struct item *item = &items[INDEX];
        sum += item->price * item->quantity;
      });
  printf("%ld %d\n", sum, seed != 0);
}

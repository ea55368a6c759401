// The accounts all but fit a cache of 48 KiB, and do not fit the usual one of 32 KiB.
// RUN: %cc -O2 %s -o %t
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:%fixed_cache:cache_size=48K:cache_ways=12 %t
// RUN: cachefrag report %t.profile | FileCheck %s --check-prefix=ASKED
// ASKED: nothing to do

// The same profile from a machine that has such a cache.
// RUN: %python %S/Inputs/set_own_cache.py %t.profile
// RUN: cachefrag report %t.profile | FileCheck %s
// CHECK:      L1 cache of 48 KiB
// CHECK:      #1 struct account
// CHECK-NEXT: Reorder its fields to avoid {{.*}} of its
// CHECK-NEXT: On the many machines whose L1 cache has 32 KiB, the new order avoids 1.{{[1-5]}}M misses.
// RUN: cachefrag report --format=json %t.profile | FileCheck %s --check-prefix=JSON
// JSON: "avoidable_misses_at_32_kib": 1{{[1-5][0-9]{5}[^0-9]}}
// RUN: cachefrag report --cache-size=48K %t.profile | FileCheck %s --check-prefix=ASKED
#include "case.h"

struct account {
  long number, holder[7], balance, history[7], limit, notes[7];
};

int main(void) {
  enum { COUNT = 240, VISITS_PER_ENTRY = 256, LOG_LINES = 1 << 14, LINE_BYTES = 64 };
  struct account *accounts = line_aligned(COUNT, sizeof *accounts);
  volatile char *log = line_aligned(LOG_LINES, LINE_BYTES);
  uint64_t seed = 1;
  long sum = 0;
  size_t step = 0;
  REPEAT(1500000, accounts, {
    struct account *account = &accounts[next_index(&seed, COUNT)];
    sum += account->number + account->limit + account->balance++;
    log[step++ / VISITS_PER_ENTRY % LOG_LINES * LINE_BYTES] = 1;
  });
  printf("%ld\n", sum);
}

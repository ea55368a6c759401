// Collecting takes at most 32 MiB, and no more when the run goes on for ten times as long. The
// high sampling rate fills the room for samples early.
// RUN: %fresh && %cc -O2 %s -o host
// RUN: env CACHEFRAG_OPTIONS=report=0:sampling_rate=5000 ./host
// RUN: env CACHEFRAG_OPTIONS=report=0:sampling_rate=5000:profile=run ./host
#include "Inputs/host.h"

enum { ITEM_COUNT = 4096, MIB = 1024 };

static struct item {
  long key, value;
} items[ITEM_COUNT];

static long peak_kib_after(long steps) {
  uint64_t seed = 1;
  for (long i = 0; i < steps; i++) {
    struct item *item = &items[next_index(&seed, ITEM_COUNT)];
    REPEAT(1, item, item->value += item->key);
  }
  return status_kib("VmHWM:");
}

int main(void) {
  long short_run_kib = peak_kib_after(3000000);
  long long_run_kib = peak_kib_after(27000000);
  printf("%ld %ld\n", short_run_kib, long_run_kib);
  REQUIRE(long_run_kib < 32L * MIB && long_run_kib < short_run_kib + MIB);
}

// Misses on plain arrays are listed by their source lines, with the variable where it is known.
// RUN: %cc -O2 %s -o %t
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:%fixed_cache %t 2>&1 | FileCheck %s
// RUN: cachefrag report --format=json %t.profile | FileCheck %s --check-prefix=JSON
//
// The arrays would fit a cache that no burst can fill, so the samples cannot tell its misses.
// RUN: cachefrag report --cache-size=32M %t.profile | FileCheck %s --check-prefix=LARGE
// RUN: cachefrag report --cache-size=32M --format=json %t.profile > %t.json
// RUN: grep '"basis": "cache-too-large"' %t.json && not grep misses %t.json
// RUN: cachefrag report --cache-size=256K --format=json %t.profile | grep '"basis": "samples"'
#include "case.h"

enum { COUNT = 1 << 18 };

struct item {
  long value;
};

long table[COUNT];

int main(void) {
  struct item *items = line_aligned(COUNT, sizeof *items);
  long *numbers = line_aligned(COUNT, sizeof *numbers);
  uint64_t seed = 1;
  for (int step = 0; step < 400000; step++) {
    items[next_index(&seed, COUNT)].value++;
    // CHECK:      misses ({{(5[89]|6[0-2])}}% of the program's) are on memory of no known struct:
    // CHECK-NEXT: {{(3[89]|4[01])[0-9]}}K in main {{.*}}no_struct.c:[[@LINE+3]], on table
    // JSON:       "other_missing_lines": [
    // JSON:       "variable": "table",
    table[next_index(&seed, COUNT)]++;
    // CHECK-NEXT: {{(19|20)[0-9]}}K in main {{.*}}no_struct.c:[[@LINE+2]]{{$}}
    if (step % 2)
      numbers[next_index(&seed, COUNT)]++;
    KEEP(items);
    KEEP(numbers);
  }
}

// LARGE:      cannot judge 1 struct
// LARGE-NEXT: too short to model a cache of 32768 KiB

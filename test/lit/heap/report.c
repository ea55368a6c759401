// What the reports say of memory: working sets, the blocks behind misses outside structs, the
// ranking by memory, and a comparison with a build whose struct is larger.
// RUN: %fresh && %cc -O2 -g %s -o host && %profiled:sampling_rate=500 ./host > expected
// RUN: mv run.* old
// RUN: %census --expect expected old
// RUN: cachefrag report --sort=memory old | FileCheck %s
// CHECK: objects at peak working set allocated by
// CHECK-NEXT: 1 seldom 164K 5.0 MiB - calloc
// CHECK-NEXT: 2 often 33K 2.0 MiB {{[12]\.[0-9]}} MiB calloc
// CHECK: these blocks held arenas or no known struct:
// CHECK-NEXT: 1.0 MiB in main {{.*}}report.c:[[#NUMBERS:]], by calloc
// CHECK: At their peak, 164K objects take 5.0 MiB of the heap, 32 bytes each.
// CHECK: Allocated 100% in main {{.*}}report.c:{{[0-9]+}}, by calloc
// CHECK: the blocks that miss most were allocated here:
// CHECK-NEXT: in main {{.*}}report.c:[[#NUMBERS]], by calloc
// CHECK: The heap peaks at 8.0 MiB.
// CHECK: The working set is about {{[23]\.[0-9]}} MiB
// RUN: %cc -O2 -g -DOTHERS=7 %s -o host && %profiled ./host && mv run.* new
// RUN: cachefrag diff old new | FileCheck %s --check-prefix=DIFF
// DIFF: The heap at its peak, not scaled to the work: 8.0 MiB -> 13 MiB (+62.5%).
// DIFF: struct seldom
// DIFF: memory at its peak: 5.0 MiB -> 10 MiB (+100.0%), in 164K -> 164K objects
#include "case.h"

#ifndef OTHERS
#define OTHERS 3
#endif

enum { OFTEN = 1 << 15, SELDOM = 5 << 15, NUMBERS = 1 << 17 };

struct often {
  long value, others[7];
};

struct seldom {
  long value, others[OTHERS];
};

int main(void) {
  struct often *often = calloc(OFTEN, sizeof *often);
  struct seldom *seldom = calloc(SELDOM, sizeof *seldom);
  long *numbers = calloc(NUMBERS, sizeof *numbers);
  uint64_t seed = 1;
  REPEAT(1, seldom, seldom->value = 1);
  KEEP(numbers);
  REPEAT(4000000, often,
         often[next_index(&seed, OFTEN)].value += numbers[next_index(&seed, NUMBERS)]);
  printf("often.working_set.bytes %d 0.15\n", 2 << 20);
  printf("all.working_set.bytes %d 0.15\n", 3 << 20);
  printf("all.working_set.quarters.2.bytes %d 0.25\n", 3 << 20);
  printf("all.other_missing_blocks.0.misses 3950000 0.1\n");
  free(often);
  free(seldom);
  free(numbers);
}

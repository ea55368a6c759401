// After a long run the symbolizer starts before the analysis. It then names the same frames as it
// does later for the profile, and leaves no process behind where there is nothing to name.
// RUN: %cc -O2 -g %s -o %t
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile %t 2>&1 | FileCheck %s --check-prefixes=CHECK,NAMED
// RUN: cachefrag report %t.profile | FileCheck %s --check-prefix=NAMED
// RUN: %t few 2>&1 | FileCheck %s --implicit-check-not='#1 main'
#include "case.h"

#include <cachefrag/cachefrag.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { STEPS = 40 << 20, MANY = 1 << 14, FEW = 16 };

struct record {
  long first;
  char cold[112];
  long last;
};

__attribute__((noinline)) static void visit(struct record *records, size_t count) {
  uint64_t seed = 1;
  for (long step = 0; step < STEPS; step++) {
    struct record *record = &records[next_index(&seed, count)];
    record->first++;
    record->last++;
    KEEP(record);
  }
}

int main(int argc, char **argv) {
  (void)argv;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  size_t count = argc > 1 ? FEW : MANY;
  visit(line_aligned(count, sizeof(struct record)), count);
  // NAMED: #1 main {{.*}}early_symbolizer.c:[[@LINE-1]]
  cachefrag_report();
  printf("child %d\n", waitpid(-1, NULL, __WALL | WNOHANG));
  // CHECK: child -1
}

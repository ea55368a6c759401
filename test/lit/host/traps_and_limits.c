// The report survives a host that traps on floating-point faults, and one with no address space to
// spare keeps its output and status.
// RUN: %fresh && %cc -O1 %s -lm -o host
// RUN: ./host traps 2>&1 | FileCheck %s --check-prefixes=CHECK,TRAPS
// RUN: ./host memory 2>&1 | FileCheck %s --check-prefixes=CHECK,MEMORY
// CHECK: done
// TRAPS: SUMMARY: cachefrag:
// MEMORY: warning: no report: Cannot allocate memory
#include "Inputs/host.h"

#include <fenv.h>

static struct item {
  long first, cold[30], last;
} items[4096];

int main(int argc, char **argv) {
  puts("done");
  if (strcmp(argv[argc - 1], "traps") == 0)
    feenableexcept(FE_ALL_EXCEPT);
  else
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){0, 0}) == 0);
  uint64_t seed = 1;
  for (int i = 0; i < 2000000; i++) {
    struct item *item = &items[next_index(&seed, 4096)];
    REPEAT(1, item, item->first = item->last);
  }
  REQUIRE(fetestexcept(FE_ALL_EXCEPT) == 0);
}

// A program that is started by running the loader has its own frames, and not the loader's.
// RUN: %fresh && %cc -O1 -g %s -o host
// RUN: loader=$(readelf -l host | sed -n 's/.*interpreter: \(.*\)]/\1/p')
// RUN: env CACHEFRAG_OPTIONS=%fixed_cache $loader ./host 2>&1 | FileCheck %s
// CHECK: #0 {{.*}}walk {{.*}}through_loader.c
// CHECK: #1 {{.*}}main {{.*}}through_loader.c
#include "case.h"

static struct item {
  long first, cold[30], last;
} items[4096];

__attribute__((noinline)) static void walk(void) {
  uint64_t seed = 1;
  for (int i = 0; i < 2000000; i++) {
    struct item *item = &items[next_index(&seed, 4096)];
    REPEAT(1, item, item->first = item->last);
  }
}

int main(void) {
  walk();
  return 0;
}

// A thread that turns the processor's clock off dies if it reads it. The program runs on, and gets
// its report without time.
// RUN: %fresh && %cc -O1 %s -o host
// RUN: ./host 2>&1 | FileCheck %s
// RUN: ./host by-number 2>&1 | FileCheck %s
// RUN: %cc -O1 -shared -fPIC %S/Inputs/plugin.c -o plugin.so && %plain_cc -O1 %s -o plain
// RUN: for timing in 0 1; do env CACHEFRAG_OPTIONS=timing=$timing ./plain before ./plugin.so 2>&1 \
// RUN:   | grep SUMMARY: || exit 1; done
// CHECK: Waiting time was not measured: the run had no usable clock.
// CHECK: SUMMARY: cachefrag: 1 struct
#include "Inputs/host.h"

#include <sys/prctl.h>
#include <sys/syscall.h>

static struct item {
  long first, cold[30], last;
} items[4096];

int main(int argc, char **argv) {
  uint64_t seed = 1;
  for (int i = 0; i < 600000; i++) {
    if (i == 1100 && argc == 1)
      prctl(PR_SET_TSC, PR_TSC_SIGSEGV, 0, 0, 0);
    else if (i == 1100)
      syscall(SYS_prctl, PR_SET_TSC, PR_TSC_SIGSEGV, 0, 0, 0);
    struct item *item = &items[next_index(&seed, 4096)];
    REPEAT(1, item, item->first = item->last);
  }
  void *library;
  if (argc > 2)
    load_plugin(argv[2], &library)(100000);
}

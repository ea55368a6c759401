// A forked child starts with an empty heap, a reset forgets the peak, and a killed process leaves
// its census. Without sampling there is none, and the report says so.
// RUN: %fresh && %cc -O2 %s -o host && not --crash %profiled ./host
// RUN: %census run.* | FileCheck %s
// CHECK: heap: glibc 3200
// CHECK-NEXT: in_child: 30 1440;
// CHECK-NEXT: kept: 100 4800;
// CHECK-NEXT: end
// RUN: not --crash env CACHEFRAG_OPTIONS=profile=off.%%p:sampling_rate=0 ./host
// RUN: %census off.* | grep 'no census'
// RUN: cachefrag report off.* | grep 'Memory was not measured'
// RUN: cachefrag report run.* | grep 'The largest heap peaks at 3.1 KiB, or 4.7 KiB'
#include "case.h"

#include <cachefrag/cachefrag.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

struct kept {
  long value, others[3];
};

struct in_child {
  long value, others[3];
};

int main(void) {
  static struct kept *kept[300];
  for (int i = 0; i < 300; i++)
    kept[i] = malloc(sizeof *kept[i]);
  KEEP(kept);
  for (int i = 100; i < 300; i++)
    free(kept[i]);
  cachefrag_reset();
  REPEAT(1, kept, kept[0]->value = 1);
  if (fork() == 0) {
    REPEAT(1, kept, kept[0]->value = 1);
    free(kept[0]);
    for (int i = 0; i < 30; i++) {
      struct in_child *object = malloc(sizeof *object);
      REPEAT(1, object, object->value = 1); // NOLINT(clang-analyzer-unix.Malloc)
    }
    _exit(0);
  }
  wait(NULL);
  raise(SIGKILL);
}

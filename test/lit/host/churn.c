// Libraries load and unload while threads start, count and end, and a report is made meanwhile.
// Nothing is lost.
// RUN: %fresh && for i in 0 1 2 3; do \
// RUN:   %cc -shared -fPIC -DNAME=codec$i %S/Inputs/plugin.c -o plugin$i.so || exit 1; \
// RUN: done
// RUN: %cc -O2 -pthread %s -o host && %profiled ./host && %counts run.* | FileCheck %s
// CHECK: codec0.frames loads=0 stores=25000;
// CHECK-NEXT: codec1.frames loads=0 stores=25000;
// CHECK-NEXT: codec2.frames loads=0 stores=25000;
// CHECK-NEXT: codec3.frames loads=0 stores=25000;
// CHECK-NEXT: work.steps loads=0 stores=3000000;
#include "Inputs/host.h"

#include <cachefrag/cachefrag.h>

static struct work {
  long steps;
} work;

__attribute__((noinline)) static void step(void) { TOUCH(1, work, steps); }

static void *count(void *unused) {
  for (int i = 0; i < 10000; i++)
    step();
  return unused;
}

static void *use_plugin(void *path) {
  void *library;
  count(NULL);
  load_plugin(path, &library)(1000);
  REQUIRE(dlclose(library) == 0);
  return NULL;
}

static void *churn(void *unused) {
  for (int i = 0; i < 100; i++)
    run_thread(count, NULL);
  return unused;
}

int main(void) {
  pthread_t threads[] = {start_thread(churn, NULL), start_thread(churn, NULL)};
  for (int i = 0; i < 100; i++) {
    char path[32];
    snprintf(path, sizeof path, "./plugin%d.so", i / 25);
    run_thread(use_plugin, path);
    if (i == 30)
      cachefrag_report();
  }
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
}

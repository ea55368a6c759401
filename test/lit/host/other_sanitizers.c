// Beside ASan and TSan, threads that register, sample and report draw no complaint.
// RUN: %fresh && %cc -O1 -shared -fPIC %S/Inputs/plugin.c -o plugin.so
// RUN: for other in address,undefined thread; do \
// RUN:   %cc -O1 -pthread -fsanitize=$other %s -o host && \
// RUN:   env CACHEFRAG_OPTIONS=profile=run ./host 2> err && \
// RUN:   FileCheck %s --check-prefix=ERR --implicit-check-not='{{Sanitizer|ASan}}' < err && \
// RUN:   %counts run | FileCheck %s || exit 1; \
// RUN: done
// ERR-COUNT-3: SUMMARY: cachefrag:
// CHECK: codec.frames loads=0 stores=2000000;
// CHECK: task.steps loads=0 stores=2000000;
#include "Inputs/host.h"

#include <cachefrag/cachefrag.h>

static _Thread_local struct task {
  long steps;
} task;

static void *work(void *unused) {
  void *library;
  TOUCH(1000000, task, steps);
  load_plugin("./plugin.so", &library)(1000000);
  cachefrag_report();
  return unused;
}

int main(void) {
  pthread_t threads[] = {start_thread(work, NULL), start_thread(work, NULL)};
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
}

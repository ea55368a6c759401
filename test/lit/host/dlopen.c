// Libraries that come and go keep their counts, also when threads that were counting before need
// more counters for them, and whether or not the host is instrumented.
// RUN: %fresh
// RUN: %cc -O1 -shared -fPIC -Wl,-z,defs -DNAME=first %S/Inputs/plugin.c -o first.so
// RUN: %cc -O1 -shared -fPIC -Wl,-z,defs -DNAME=second %S/Inputs/plugin.c -o second.so
// RUN: %cc -O1 -pthread %s -o host && %profiled ./host
// RUN: %counts run.* | FileCheck %s --check-prefixes=CHECK,HOST
// Under QEMU, the next run has the largest pages.
// RUN: rm run.* && %cc -O1 -pthread -static-libsan %s -o host
// RUN: QEMU_PAGESIZE=65536 %profiled ./host
// RUN: test "$(ls run.* | wc -l)" = 1 && %counts run.* | FileCheck %s --check-prefixes=CHECK,HOST
// RUN: rm run.* && %plain_cc -O1 -pthread %s -o host && %profiled ./host 2>&1 | grep SUMMARY:
// RUN: %counts run.* | FileCheck %s
// CHECK: counts:
// CHECK-NEXT: first.frames loads=0 stores=40000;
// HOST-NEXT: host.calls loads=0 stores=80000;
// CHECK-NEXT: second.frames loads=0 stores=40000;
// CHECK-NEXT: end
#include "Inputs/host.h"

enum { ROUNDS = 40 };

static struct host {
  long calls;
} host;
static decode_function *decode;
static pthread_barrier_t barrier;

static void take_part(void) {
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < 1000; i++) {
    TOUCH(1, host, calls);
    decode(1);
  }
  pthread_barrier_wait(&barrier);
}

static void *work(void *unused) {
  for (int round = 0; round < ROUNDS; round++)
    take_part();
  return unused;
}

int main(void) {
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_t thread = start_thread(work, NULL);
  for (int round = 0; round < ROUNDS; round++) {
    void *library;
    decode = load_plugin(round % 2 ? "./second.so" : "./first.so", &library);
    take_part();
    REQUIRE(dlclose(library) == 0);
  }
  pthread_join(thread, NULL);
}

// Exceptions, pthread_exit and cancellation still run destructors, which merely linking libunwind
// would break. A pending cancellation waits for the host's own cancellation point.
// RUN: %fresh && %cxx -O1 -pthread %s -o host && %profiled ./host && %counts run.* | FileCheck %s
// CHECK: Guard.released loads=0 stores=3;
// CHECK: Guard.survived loads=0 stores=500000;
#include "Inputs/host.h"

#include <cachefrag/cachefrag.h>

struct Guard {
  long released, survived;
  ~Guard() { TOUCH(1, *this, released); }
};

static void *leave(void *) {
  Guard guard;
  pthread_exit(nullptr);
}

static void *cancel_self(void *) {
  pthread_cancel(pthread_self());
  Guard guard;
  cachefrag_report();
  TOUCH(500000, guard, survived);
  pthread_testcancel();
  abort();
}

int main() {
  try {
    Guard guard;
    throw 1;
  } catch (int) {
    run_thread(leave, nullptr);
  }
  run_thread(cancel_self, nullptr);
}

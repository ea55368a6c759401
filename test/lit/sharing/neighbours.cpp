// Elements of an array are padded, also inside a library's container; bare numbers are only named.
// RUN: %cxx -O2 -pthread %s -o %t && %t 2>&1 | FileCheck %s
#include "crew.h"

#include <array>
#include <atomic>

struct Worker {
  std::atomic<long> done;
};

struct Pool {
  std::array<Worker, 2> workers;
};

alignas(64) static Pool pool;
alignas(64) static long totals[2];

static void batch(int thread) {
  REPEAT(STEPS_PER_BATCH, &pool, pool.workers[thread].done++; totals[thread]++);
}

int main() { run_crew(2, batch); }

// CHECK-DAG: struct Worker {{.*}} 8 bytes
// CHECK-DAG: False sharing between neighbours in an array
// CHECK-DAG: writes Worker.done in pool
// CHECK-DAG: Suggested order, 64 bytes
// CHECK-DAG: writes totals

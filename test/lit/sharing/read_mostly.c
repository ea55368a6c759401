// Settings that all threads read are grouped away from a counter that one of them writes, and a
// counter that all of them write is called contended.
// RUN: %expect %s %t --levels=2
// flags: -pthread
// expect: finding server false-sharing
// expect: together server limit timeout
// expect: apart server limit served
// expect: no-finding total false-sharing
// expect: no-suggestion total
// RUN: cachefrag report --struct=total %t.O2/run.* | FileCheck %s
// CHECK: Threads truly contend for sum
#include "crew.h"

struct server {
  long limit, served, timeout;
};

struct total {
  long sum, unused;
};

static struct server *server;
static struct total *total;

static void batch(int thread) {
  REPEAT(STEPS_PER_BATCH, server, {
    __atomic_fetch_add(&total->sum, server->limit + server->timeout, __ATOMIC_RELAXED);
    if (thread)
      server->served++;
  });
}

int main(void) {
  server = line_aligned(8, sizeof *server);
  total = line_aligned(8, sizeof *total);
  run_crew(2, batch);
}

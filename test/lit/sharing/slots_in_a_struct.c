// Threads' slots in an array that is a field are parted by padding the element, unless a pin keeps
// the array from growing.
// RUN: %cc -O2 -pthread %s -o %t && %t 2>&1 | FileCheck %s
// RUN: %cc -O2 -pthread -DPINNED %s -o %t && %t 2>&1 | FileCheck %s --check-prefix=PINNED
#include "crew.h"

struct server {
  long requests[8];
  int port;
};

#ifdef PINNED
_Static_assert(sizeof(struct server) == 72, "other programs read it");
#endif

static _Alignas(64) struct server server;

static void batch(int thread) { REPEAT(STEPS_PER_BATCH, &server, server.requests[thread]++); }

int main(void) { run_crew(2, batch); }

// CHECK: Give each element its own cache line
// CHECK: writes server.requests
// CHECK: Pad each element of that array to 64 bytes
// CHECK-NOT: Suggested order

// PINNED: Move the threads' slots out of it
// PINNED-NOT: Pad each element
// PINNED: Pins keep that array from growing

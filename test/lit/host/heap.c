// The host's objects start where they would without cachefrag, and it gets the same descriptors.
// RUN: %fresh && %plain_cc -O1 %s -o plain && %cc -O1 %s -o host
// RUN: ./plain > expected && %profiled ./host | diff expected -
//
// A thread takes memory from the heap for each module that has thread-local variables. So with
// threads this holds only if the runtime adds no such module.
// RUN: %plain_cc -O1 -pthread -DTHREADS %s -o plain && ./plain > expected
// RUN: %cc -O1 -pthread -DTHREADS -static-libsan %s -o host && %profiled ./host | diff expected -
#include "Inputs/host.h"

struct item {
  long value;
};

#ifdef THREADS
static _Thread_local struct item own_item;

static void *work(void *unused) {
  TOUCH(500000, own_item, value);
  return unused;
}
#endif

int main(void) {
#ifdef THREADS
  run_thread(work, NULL);
#endif
  for (int i = 0; i < 8; i++) {
    struct item *item = malloc(40);
    TOUCH(500000, *item, value);
    printf("%d %d\n", (int)((uintptr_t)item % 4096), open("/dev/null", O_RDONLY));
  }
}

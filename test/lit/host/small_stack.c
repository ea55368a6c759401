// Counting and sampling take less than 1 KiB of the host's stack, from a thread's first call on.
// RUN: %fresh && %cc -O2 -pthread %s -o host && %profiled ./host
// RUN: cachefrag report --format=json run.* | jq -e '.bursts > 2'
// RUN: %cc -O2 -flto -pthread %s -o host && %profiled ./host
#include "Inputs/host.h"

#include <ucontext.h>

enum { STACK_BYTES = 16 << 10, MOST_BYTES = 1024, PAINT = 0x5a };

static struct item {
  long first, cold[30], last;
} items[4096];

static void work(void) {
  uint64_t seed = 1;
  for (int i = 0; i < 1000000; i++) {
    struct item *item = &items[next_index(&seed, 4096)];
    REPEAT(1, item, item->first = item->last);
  }
}

__attribute__((disable_sanitizer_instrumentation)) static void *measure(void *unused) {
  static char stack[STACK_BYTES];
  ucontext_t caller, coroutine;
  memset(stack, PAINT, sizeof stack);
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, work, 0);
  swapcontext(&caller, &coroutine);
  size_t used_bytes = sizeof stack - strspn(stack, (char[]){PAINT, 0});
  printf("%zu bytes\n", used_bytes);
  REQUIRE(used_bytes > 0 && used_bytes < MOST_BYTES);
  return unused;
}

int main(void) {
  measure(NULL);
  run_thread(measure, NULL);
}

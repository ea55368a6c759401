// A unit that the runtime refuses never has counters, and so always runs its tracing bodies. It
// must still call the sampler only when its countdown runs out.
// RUN: %fresh && check() { %cc -O2 "$@" -S %s -o - \
// RUN:   | sed '/^cachefrag.unit:/{n;s/long.*/long 99/}' > host.s && %cc host.s -o host && ./host; }
// RUN: check 2>&1 | FileCheck %s
// RUN: check -mcmodel=medium 2>&1 | FileCheck %s
// CHECK: ABI version 99
#include "Inputs/host.h"

enum { CALLS = 100000 };

struct counter {
  long value;
};

static long sample_count;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): it takes the place of the runtime's. */
__attribute__((disable_sanitizer_instrumentation)) void __cachefrag_sample(void *unit,
                                                                           uint32_t site) {
  void (*sample)(void *, uint32_t) = dlsym(RTLD_NEXT, __func__);
  sample_count++;
  sample(unit, site);
}

__attribute__((noinline)) void count(struct counter *counter) { counter->value++; }

int main(void) {
  struct counter counter = {0};
  for (int i = 0; i < CALLS; i++)
    count(&counter);
  REQUIRE(counter.value == CALLS && sample_count > 0 && sample_count < CALLS / 1000);
}

// The assembly that enters the runtime keeps every register and can be unwound through, however the
// unit is assembled.
// RUN: %plain_cc -O0 -c %S/Inputs/hostile_runtime.c -o %t.hostile.o
// RUN: check() { %cc %s %t.hostile.o "$@" -o %t && env CACHEFRAG_OPTIONS=report=0 %t; }
// RUN: check -O0
// RUN: check -O2
// RUN: check -O2 -g -fPIC -ffunction-sections -Wl,--gc-sections -masm=intel
// RUN: check -O2 -g -ffunction-sections -fno-integrated-as
// RUN: check -Os -fno-pic -no-pie -fno-omit-frame-pointer -fcf-protection
// RUN: check -O2 -mlvi-hardening
// RUN: check -O2 -mstack-alignment=8
//
// Nor may the loader change a register, by binding a function at its first call.
// RUN: %cc -O2 -mcmodel=large -fno-pic -no-pie %s %t.hostile.o -o %t
// RUN: readelf -W --relocs %t | grep __cachefrag_time_loads | not grep JUMP_SLOT
//
// RUN: %cc -O2 -S %s -o %t.s && FileCheck %s < %t.s && %plain_cc -c %t.s -o %t.o
// CHECK-DAG: cachefrag.attach.sse:
// CHECK-DAG: cachefrag.attach.avx:
#include <cachefrag/cachefrag.h>
#include <stdlib.h>

enum { STEPS = 300000, LANES = 4 };

typedef double lanes __attribute__((vector_size(LANES * sizeof(double))));

struct link {
  struct link *next;
  long value;
};

extern long attach_count, sample_count;

#define DEFINE_SUM(name, instructions)                                                             \
  __attribute__((noinline, target(instructions))) double name(const struct link *link,             \
                                                              double scale, long steps) {          \
    lanes sums = {1, 2, 3, 4};                                                                     \
    for (; steps; steps--, link = link->next)                                                      \
      sums += (double)link->value * scale;                                                         \
    return sums[0] + 2 * sums[1] + 3 * sums[2] + 4 * sums[3];                                      \
  }

DEFINE_SUM(sum_narrow, "sse2")
DEFINE_SUM(sum_wide, "avx")

__attribute__((noinline)) long mix(const struct link *link, long a, long b, long c, long d,
                                   long e) {
  return ((link->value * a + b) * c + d) * e;
}

/* Makes the next function that counts look for its counters again. */
static void detach(void) {
  cachefrag_pause();
  cachefrag_resume();
}

int main(void) {
  struct link ring = {&ring, 1};
  const double sum = 30 + 20.0 * STEPS;
  detach();
  if (sum_narrow(&ring, 2, STEPS) != sum)
    return EXIT_FAILURE;
  detach();
  if (__builtin_cpu_supports("avx") && sum_wide(&ring, 2, STEPS) != sum)
    return EXIT_FAILURE;
  detach();
  for (long step = 0; step < STEPS; step++)
    if (mix(&ring, step, step + 1, 3, step + 2, 5) != 35 * step + 25)
      return EXIT_FAILURE;
  return attach_count >= 2 && sample_count > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

// The report ranks by waiting, and says where fewer misses gain nothing. The times are made up.
// What the plugin says of the addresses is real: it is why `scattered` waits less than `far`.
// RUN: %cc -O2 %s -o %t && %cc -O2 -DCOLD_BYTES=136 %s -o %t.new
// RUN: env CACHEFRAG_OPTIONS=%fixed_cache:report=0:profile=%t.untimed %t
// RUN: env CACHEFRAG_OPTIONS=%fixed_cache:report=0:profile=%t.later %t.new
// RUN: cp %t.untimed %t.timed && %python %inputs/set_times.py %t.timed 10
// RUN: %python %inputs/set_times.py %t.later 20

// RUN: cachefrag report %t.timed | FileCheck %s
// CHECK:      Waiting for memory takes {{[1-9][0-9]}}% of the run's {{[0-9]+}} ms of user CPU time.
// CHECK:      waits saves misses avoidable what to do
// CHECK-NEXT: 1 far
// CHECK:      struct near
// CHECK-NEXT: Reorder its fields to avoid
// CHECK-NEXT: Waiting for it takes {{<1|0}}% of the time. The advice saves no time: its misses are cheap.
// CHECK:      These lines wait most
// CHECK-NEXT: {{[1-9][0-9]}}% in chase {{.*}}waiting.c:{{[0-9]+}}, for far
// RUN: cachefrag report --struct=near %t.timed | FileCheck %s --check-prefix=NEAR
// NEAR: fewer L1 misses, but no gain in time
// NEAR: Its misses: {{100|99}}% prefetched

// RUN: cachefrag report --sort=misses %t.timed | FileCheck %s --check-prefix=MISSES
// MISSES: 1 near

// RUN: cachefrag report %t.untimed | FileCheck %s --check-prefix=UNTIMED --implicit-check-not=waits
// UNTIMED: Waiting time was not measured: the profile is an older one, or timing is off.
// UNTIMED: 1 near

// RUN: cachefrag report --format=json %t.timed > %t.json
// RUN: %python -c "import json; run = json.load(open('%t.json')); \
// RUN:   far, near, scattered = sorted(run['structs'], key=lambda one: one['name']); \
// RUN:   assert run['timing'] == 'measured' and run['structs'][0] is far; \
// RUN:   assert 0.1 < far['wait_share'] < run['wait_share'] < 0.5; \
// RUN:   assert 1 < far['misses'] / scattered['misses'] < 3; \
// RUN:   assert far['wait_share'] > 8 * scattered['wait_share'] > 0; \
// RUN:   assert far['fields'][0]['wait_share'] == far['wait_share']; \
// RUN:   assert far['served_by']['memory'] > 0.3 and run['waiting_lines'][0]['struct'] == 'far'; \
// RUN:   assert near['time_saving'] == near['findings'][0]['time_saving'] < 0.01"
// RUN: cachefrag report --format=json %t.untimed | FileCheck %s --check-prefix=JSON \
// RUN:   --implicit-check-not='{{wait_share|time_saving|served_by|waiting_lines}}'
// JSON: "timing": "absent"

// RUN: cachefrag diff %t.timed %t.later | FileCheck %s --check-prefix=DIFF
// DIFF: User CPU time: {{[0-9]+}} ms -> {{[0-9]+}} ms (+{{(9|10)[0-9]}}.{{[0-9]}}%).
// DIFF: Waiting for memory: {{[0-9]+}} ms -> {{[0-9]+}} ms ({{.*}}).
// DIFF: struct near
// DIFF: waiting: {{[0-9]}} ms -> {{[0-9]}} ms ({{no change|new|.*within the noise}}
// RUN: cachefrag diff %t.untimed %t.later | grep 'Time is not compared, .* in OLD'
#include "case.h"

#ifndef COLD_BYTES
#define COLD_BYTES 120
#endif

enum { NEAR = 900, FAR = 1 << 19, STEPS = 60 };

struct near {
  long first;
  char cold[COLD_BYTES];
  long last;
  char rest[56];
};

struct far {
  struct far *next;
  long rest[7];
};

struct scattered {
  long value;
  long rest[7];
};

__attribute__((noinline)) static long sweep(const struct near *near, int count) {
  long sum = 0;
  for (int i = 0; i < count; i++)
    sum += near[i].first + near[i].last;
  return sum;
}

__attribute__((noinline)) static struct far *chase(struct far *far, int steps) {
  while (steps--)
    far = far->next;
  return far;
}

__attribute__((noinline)) static long gather(const struct scattered *all, uint64_t seed,
                                             int count) {
  long sum = 0;
  for (int i = 0; i < count; i++)
    sum += all[next_index(&seed, FAR)].value;
  return sum;
}

__attribute__((noinline)) static void link_up(struct far *far) {
  for (size_t i = 0; i < FAR; i++)
    far[i].next = &far[(i * 1664525 + 1013904223) % FAR];
}

int main(int argc, char **argv) {
  (void)argv;
  struct near *near = line_aligned(NEAR, sizeof *near);
  struct far *far = line_aligned(FAR, sizeof *far);
  struct scattered *scattered = line_aligned(FAR, sizeof *scattered);
  link_up(far);
  long sum = 0;
  for (int round = 0; round < 8000; round++)
    REPEAT(1, near, sum += sweep(near, argc * NEAR) + gather(scattered, round, argc * STEPS);
           far = chase(far, argc * STEPS));
  return sum != 0 || !far;
}

// Values of every kind stay in place while a function enters the runtime, whether or not it has a
// frame, and on a thread's first call as in a burst.
// RUN: %cc -O2 %s -o %t && %sampled %t && %bursts %t.profile 'bursts > 10'
// RUN: %cc -O2 -flto %s -o %t && %sampled %t
// RUN: %cc -O2 -fno-sanitize-cachefrag-sampling %s -o %t && %sampled %t
#include <pthread.h>
#include <stdlib.h>

enum { STEPS = 2000000, LANES = 8 };

typedef double lanes __attribute__((vector_size(LANES * sizeof(double))));

struct link {
  struct link *next;
  long value;
};

static struct link ring = {&ring, 1};

/* The processor picks the clone with its widest vectors. */
__attribute__((target_clones("avx512f", "avx2", "default"))) static double
sum_lanes(const struct link *link, long steps) {
  lanes sums = {1, 2, 3, 4, 5, 6, 7, 8};
  for (; steps; steps--, link = link->next)
    sums += (double)link->value;
  double total = 0;
  for (int lane = 0; lane < LANES; lane++)
    total += sums[lane] * (lane + 1);
  return total;
}

__attribute__((noinline)) long double sum_long(const struct link *link, long steps,
                                               long double total) {
  for (; steps; steps--, link = link->next)
    total += link->value;
  return total;
}

__attribute__((noinline)) long mix(const struct link *link, long a, long b, long c, long d,
                                   long e) {
  return (((link->value * a + b) * c + d) * e) ^ link->next->value;
}

static void *check_lanes(void *link) {
  return sum_lanes(link, STEPS) == 204 + 36.0 * STEPS ? link : NULL;
}

static void *check_long(void *link) {
  return sum_long(link, STEPS, 0x1p60L) == 0x1p60L + STEPS ? link : NULL;
}

static void *check_integers(void *link) {
  for (long step = 0; step < STEPS; step++)
    if (mix(link, step, step + 1, 3, step + 2, 5) != ((35 * step + 25) ^ 1))
      return NULL;
  return link;
}

int main(void) {
  void *(*checks[])(void *) = {check_lanes, check_long, check_integers};
  for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
    pthread_t thread;
    void *result = NULL;
    if (!checks[i](&ring) || pthread_create(&thread, NULL, checks[i], &ring) != 0 ||
        pthread_join(thread, &result) != 0 || !result)
      return EXIT_FAILURE;
  }
}

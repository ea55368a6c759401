/* Walks memory in several ways, each in a function of its own for cachegrind to count, and prints
 * the misses that the simulator counts for the same addresses. Usage: walks SIZE WAYS LINE */
#include "analysis/cache/cache.h"
#include "support/numbers.h"

#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 200000, WALK_BYTES = 1 << 20 };

/* Each walk has memory of its own, so all start with nothing cached. */
#define WALK(name, offset)                                                                         \
  __attribute__((noinline)) static void name(volatile char *memory) {                              \
    for (uint64_t step = 0; step < STEPS; step++)                                                  \
      memory[offset] = 1;                                                                          \
  }                                                                                                \
  static void measure_##name(struct cf_arena *arena, const struct cf_cache *cache) {               \
    name(aligned_alloc(WALK_BYTES, WALK_BYTES));                                                   \
    struct cf_simulator simulator = cf_simulator_new(arena, cache);                                \
    unsigned misses = 0;                                                                           \
    for (uint64_t step = 0; step < STEPS; step++)                                                  \
      misses += cf_simulator_misses(&simulator, (uint32_t)(offset) / cache->line_bytes);           \
    printf(#name " %u\n", misses);                                                                 \
  }

WALK(sweep, step * 24 % 40000)
WALK(scatter, cf_mix(step) % 65536)
WALK(conflict, cf_mix(step) % 14 * 4096)
WALK(hot_and_cold, step % 4 ? cf_mix(step) % 12000 : step * 16 % WALK_BYTES)

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  struct cf_arena arena = {0};
  struct cf_cache cache = {.size_bytes = strtoul(argv[1], NULL, 10),
                           .ways = strtoul(argv[2], NULL, 10),
                           .line_bytes = strtoul(argv[3], NULL, 10)};
  measure_sweep(&arena, &cache);
  measure_scatter(&arena, &cache);
  measure_conflict(&arena, &cache);
  measure_hot_and_cold(&arena, &cache);
}

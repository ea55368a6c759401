#include "analysis/cache/cache.h"

#include "support/numbers.h"

/* Wider than any real L1 cache needs. They keep a damaged profile from taking long to simulate. */
enum { MIN_LINE_BYTES = 8, MAX_LINE_BYTES = 4096, MAX_WAYS = 64, MAX_LINES = 1 << 20 };

static uint32_t first_known(uint32_t asked, uint32_t profiled, uint32_t usual) {
  if (asked)
    return asked;
  return profiled ? profiled : usual;
}

struct cf_cache cf_choose_cache(const struct cf_profile *profile, const struct cf_cache *asked) {
  struct cf_process_chunk machine = {0};
  if (profile->process_count)
    machine = profile->processes[0].header;
  uint32_t line_bytes = first_known(asked->line_bytes, machine.line_bytes, CF_USUAL_LINE_BYTES);
  uint32_t size_bytes = first_known(asked->size_bytes, machine.cache_bytes, CF_USUAL_CACHE_BYTES);
  uint32_t ways = first_known(asked->ways, machine.cache_ways, CF_USUAL_CACHE_WAYS);

  line_bytes = 1U << cf_floor_log2(CF_MIN(CF_MAX(line_bytes, MIN_LINE_BYTES), MAX_LINE_BYTES));
  uint32_t lines = CF_MIN(CF_MAX(size_bytes / line_bytes, 1), MAX_LINES);
  ways = CF_MIN(ways, MAX_WAYS);
  while (lines % ways)
    ways--;
  return (struct cf_cache){line_bytes, lines * line_bytes, ways};
}

struct cf_cache cf_choose_smaller_cache(const struct cf_profile *profile,
                                        const struct cf_cache *asked) {
  if (asked->size_bytes || asked->ways || !profile->process_count ||
      !(profile->processes[0].header.flags & CF_PROCESS_OWN_CACHE) ||
      profile->processes[0].header.cache_bytes <= CF_USUAL_CACHE_BYTES)
    return (struct cf_cache){0};
  return cf_choose_cache(
      profile, &(struct cf_cache){asked->line_bytes, CF_USUAL_CACHE_BYTES, CF_USUAL_CACHE_WAYS});
}

struct cf_simulator cf_simulator_new(struct cf_arena *arena, const struct cf_cache *cache) {
  uint32_t lines = cache->size_bytes / cache->line_bytes;
  return (struct cf_simulator){
      .tags = CF_NEW(arena, uint32_t, lines), .sets = lines / cache->ways, .ways = cache->ways};
}

void cf_simulator_reserve(struct cf_simulator *simulator, uint32_t line_count) {
  line_count = CF_MIN(line_count, simulator->ways / 2 * simulator->sets);
  simulator->reserved_ways = line_count / simulator->sets;
  simulator->smaller_sets = line_count % simulator->sets;
}

void cf_simulator_copy(struct cf_simulator *to, const struct cf_simulator *from) {
  uint32_t *tags = memcpy(to->tags, from->tags, (size_t)from->sets * from->ways * sizeof *tags);
  *to = *from;
  to->tags = tags;
}

void cf_simulator_empty(struct cf_simulator *simulator) {
  memset(simulator->tags, 0, (size_t)simulator->sets * simulator->ways * sizeof *simulator->tags);
}

void cf_simulator_shuffle(struct cf_simulator *simulator, struct cf_arena *scratch, uint64_t seed) {
  size_t line_count = (size_t)simulator->sets * simulator->ways;
  uint32_t *tags = CF_NEW(scratch, uint32_t, line_count);
  memcpy(tags, simulator->tags, line_count * sizeof *tags);
  cf_simulator_empty(simulator);
  simulator->shuffle_factor = (uint32_t)cf_random(&seed) | 1;
  for (uint32_t way = simulator->ways; way--;)
    for (size_t i = way; i < line_count; i += simulator->ways)
      if (tags[i])
        cf_simulator_misses(simulator, tags[i] - 1);
}

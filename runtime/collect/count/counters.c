#include "collect/count/counters.h"

#include "collect/store/store.h"
#include "collect/system/system.h"
#include "support/numbers.h"

/* Every block of the profile, outgrown ones included. */
static struct saved_block {
  struct saved_block *older;
  struct cf_block block;
} *newest_saved;

/* A block of the profile that belongs to no thread, so the runtime may change it. */
static struct cf_block correction;

/* Doubling keeps all of a thread's blocks within four times the size that it needs. */
static size_t next_capacity(size_t capacity, size_t counter_count) {
  return cf_round_up(CF_MAX(counter_count + 1, 2 * capacity),
                     CF_LINE_PAIR_BYTES / sizeof(uint64_t));
}

static bool is_enough(const struct cf_block *block, size_t counter_count) {
  return block->counters && block->capacity >= counter_count;
}

bool cf_block_reserve(struct cf_block *block, size_t counter_count) {
  if (is_enough(block, counter_count))
    return true;
  size_t capacity = next_capacity(block->capacity, counter_count);
  struct saved_block *saved = cf_allocate_forever(sizeof *saved);
  uint64_t *counters =
      saved ? cf_store_add(CF_CHUNK_COUNTERS, capacity * sizeof *counters, NULL, 0) : NULL;
  if (!counters)
    return false;
  *block = (struct cf_block){counters, capacity};
  *saved = (struct saved_block){newest_saved, *block};
  newest_saved = saved;
  return true;
}

bool cf_block_reserve_unsaved(struct cf_block *block, size_t counter_count) {
  if (is_enough(block, counter_count))
    return true;
  size_t capacity = next_capacity(block->capacity, counter_count);
  uint64_t *counters = cf_allocate_forever(capacity * sizeof *counters);
  if (counters)
    *block = (struct cf_block){counters, capacity};
  return counters != NULL;
}

uint64_t *cf_scratch_counters(size_t counter_count) {
  struct scratch {
    size_t capacity;
    uint64_t counters[];
  };
  static struct scratch *_Atomic largest;
  struct scratch *scratch = largest;
  if (scratch && scratch->capacity >= counter_count)
    return scratch->counters;
  size_t capacity = next_capacity(scratch ? scratch->capacity : 0, counter_count);
  scratch = cf_map_memory(sizeof *scratch + capacity * sizeof *scratch->counters);
  if (!scratch)
    return NULL;
  scratch->capacity = capacity;
  largest = scratch;
  return scratch->counters;
}

void cf_counters_move_into_profile(uint64_t *counts, size_t first_counter, size_t counter_count) {
  for (size_t i = 0; i < counter_count; i++) {
    if (counts[i] != 0 && cf_block_reserve(&correction, first_counter + counter_count)) {
      correction.counters[first_counter + i] += counts[i];
      counts[i] = 0;
    }
  }
}

/* Zeroing a running thread's counters would race with its additions, which are not atomic. So the
 * correction takes the sums off instead. */
void cf_counters_reset(size_t counter_count) {
  if (!cf_block_reserve(&correction, counter_count))
    return;
  memset(correction.counters, 0, correction.capacity * sizeof *correction.counters);
  for (const struct saved_block *saved = newest_saved; saved; saved = saved->older) {
    const uint64_t *counters = saved->block.counters;
    if (counters == correction.counters)
      continue;
    for (size_t i = 0; i < CF_MIN(saved->block.capacity, counter_count); i++)
      correction.counters[i] -= __atomic_load_n(&counters[i], __ATOMIC_RELAXED);
  }
}

void cf_counters_after_fork(void) {
  newest_saved = NULL;
  correction = (struct cf_block){0};
}

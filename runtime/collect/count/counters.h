/* Blocks of counters. Each has a slot for every counter of every unit, and a count is the sum of
 * its slot over all blocks. Calls need the lock. */
#ifndef CF_COLLECT_COUNT_COUNTERS_H
#define CF_COLLECT_COUNT_COUNTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cf_block {
  uint64_t *counters;
  size_t capacity;
};

/* Makes room for `counter_count` counters, or returns false. An outgrown block stays in the profile
 * with its counts, since interrupted code may still hold its address. */
bool cf_block_reserve(struct cf_block *block, size_t counter_count);

/* The same for a block that is no part of the profile. */
bool cf_block_reserve_unsaved(struct cf_block *block, size_t counter_count);

/* Counters that nobody reads, or null. Needs no lock. */
uint64_t *cf_scratch_counters(size_t counter_count);

/* Takes over what a unit counted in its spare counters before it was registered. */
void cf_counters_move_into_profile(uint64_t *counts, size_t first_counter, size_t counter_count);

/* Brings every sum to 0. */
void cf_counters_reset(size_t counter_count);

/* In a forked child: drops the parent's blocks. */
void cf_counters_after_fork(void);

#endif

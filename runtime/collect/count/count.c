#include "collect/count/count.h"

#include "collect/count/threads.h"
#include "collect/count/units.h"

/* Null if the block is too small. */
static uint64_t *counters_within(const struct cf_block *block, const struct cf_unit_handle *unit) {
  size_t first_counter = (size_t)unit->counters_offset_bytes / sizeof(uint64_t);
  if (block->capacity < first_counter + unit->tables->counter_count)
    return NULL;
  /* A signal handler may swap in a larger block, so the address is read after the capacity. */
  atomic_signal_fence(memory_order_acquire);
  return block->counters ? block->counters + first_counter : NULL;
}

uint64_t *cf_count_find(const struct cf_unit_handle *unit) {
  struct cf_thread *thread = cf_own_thread;
  if (!thread || !cf_unit_is_registered(unit) || cf_thread_note_attach(thread))
    return NULL;
  return counters_within(cf_thread_block(thread), unit);
}

uint64_t *cf_count_reserve(const struct cf_unit_handle *unit) {
  struct cf_block *block = cf_thread_block(cf_own_thread);
  (cf_paused ? cf_block_reserve_unsaved : cf_block_reserve)(block, cf_units_counter_count());
  return counters_within(block, unit);
}

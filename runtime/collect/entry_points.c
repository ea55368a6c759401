/* What instrumented code and <cachefrag/cachefrag.h> call to count. */
#include "cachefrag/cachefrag.h"
#include "collect/counters.h"
#include "collect/log.h"
#include "collect/process.h"
#include "collect/sampler.h"
#include "collect/system.h"
#include "collect/threads.h"
#include "collect/units.h"

#include <dlfcn.h>

static void warn_of_other_abi(const struct cf_unit_handle *unit) {
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  struct cf_shield shield;
  if (atomic_flag_test_and_set(&has_warned) || !cf_shield_raise(&shield))
    return;
  Dl_info module;
  struct cf_digits theirs;
  struct cf_digits ours;
  CF_WARN(dladdr(unit, &module) && module.dli_fname ? module.dli_fname : "the program",
          " holds code that does not match this runtime (ABI version ",
          cf_decimal(&theirs, unit->abi_version), ", not ", cf_decimal(&ours, CF_ABI_VERSION),
          "), so it is not counted; rebuild it with this version of cachefrag");
  cf_shield_lower(&shield);
}

CF_EXPORT void __cachefrag_register(struct cf_unit_handle *unit) {
  struct cf_shield shield;
  cf_process_start();
  if (!cf_unit_has_known_abi(unit)) {
    warn_of_other_abi(unit);
  } else if (cf_enter(&shield)) {
    cf_unit_register(unit);
    cf_leave(&shield);
  }
}

/* Null if the block is too small. */
static uint64_t *counters_within(const struct cf_block *block, const struct cf_unit_handle *unit) {
  size_t first_counter = (size_t)unit->counters_offset_bytes / sizeof(uint64_t);
  if (block->capacity < first_counter + unit->tables->counter_count)
    return NULL;
  /* A signal handler may swap in a larger block, so the address is read after the capacity. */
  atomic_signal_fence(memory_order_acquire);
  return block->counters ? block->counters + first_counter : NULL;
}

static uint64_t *attach_under_lock(struct cf_unit_handle *unit) {
  struct cf_shield shield;
  if (!cf_enter(&shield))
    return NULL;
  uint64_t *counters = NULL;
  struct cf_thread *thread = cf_unit_register(unit) ? cf_thread_adopt() : NULL;
  if (thread) {
    struct cf_block *block = cf_thread_block(thread);
    (cf_paused ? cf_block_reserve_unsaved : cf_block_reserve)(block, cf_units_counter_count());
    counters = counters_within(block, unit);
  }
  cf_leave(&shield);
  return counters;
}

static uint64_t *find_counters(struct cf_unit_handle *unit) {
  if (cf_shield_is_up)
    return cf_counters_sink(unit->tables->counter_count);
  struct cf_thread *thread = cf_own_thread;
  uint64_t *counters = NULL;
  if (thread && cf_unit_is_registered(unit) && !cf_thread_note_attach(thread))
    counters = counters_within(cf_thread_block(thread), unit);
  return counters ? counters : attach_under_lock(unit);
}

/* Before the first constructor the options cannot be read yet, so code counts in its unit's spare
 * counters, which registration takes over. */
CF_EXPORT uint64_t *__cachefrag_attach(struct cf_unit_handle *unit) {
  uint64_t *counters = cf_unit_has_known_abi(unit) ? find_counters(unit) : NULL;
  return counters ? counters : unit->spare_counters;
}

void __cachefrag_reset(void) {
  struct cf_shield shield;
  if (!cf_enter(&shield))
    return;
  cf_counters_reset(cf_units_counter_count());
  cf_sampler_reset();
  cf_leave(&shield);
}

static void set_paused(bool is_paused) {
  struct cf_shield shield;
  if (!cf_enter(&shield))
    return;
  if (atomic_exchange(&cf_paused, is_paused) != is_paused) {
    cf_threads_detach_below(SIZE_MAX);
    if (is_paused)
      cf_sampler_pause();
  }
  cf_leave(&shield);
}

void __cachefrag_pause(void) { set_paused(true); }

void __cachefrag_resume(void) { set_paused(false); }

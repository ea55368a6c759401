/* What instrumented code and <cachefrag/cachefrag.h> call; cachefrag_abi.h says when. A copy of
 * the runtime that does not lead (loader/copies.h) passes each call on. */
#include "cachefrag/cachefrag.h"
#include "cachefrag_timing.h"
#include "collect/count/count.h"
#include "collect/count/units.h"
#include "collect/lifecycle/heap_calls.h"
#include "collect/lifecycle/lifecycle.h"
#include "collect/loader/copies.h"
#include "collect/loader/libc_calls.h"
#include "collect/sample/sample.h"
#include "collect/store/store.h"
#include "collect/system/clock.h"
#include "collect/system/cpu.h"
#include "collect/system/log.h"
#include "collect/system/spare_stack.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>

static void warn_of_other_abi(const struct cf_unit_handle *unit) {
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  struct cf_host_state host;
  if (atomic_flag_test_and_set(&has_warned) || !cf_enter_runtime(&host))
    return;
  Dl_info module;
  struct cf_digits theirs;
  struct cf_digits ours;
  CF_WARN(dladdr(unit, &module) && module.dli_fname ? module.dli_fname : "the program",
          " holds code that does not match this runtime (ABI version ",
          cf_decimal(&theirs, unit->abi_version), ", not ", cf_decimal(&ours, CF_ABI_VERSION),
          "), so it is not counted; rebuild it with this version of cachefrag");
  cf_leave_runtime(&host);
}

CF_EXPORT void __cachefrag_register(struct cf_unit_handle *unit) {
  static atomic_flag is_bound = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&is_bound)) {
    cf_bind_libc_calls();
    cf_find_leader();
  }
  if (cf_leader) {
    cf_share_thread_state(unit);
    cf_leader->register_unit(unit);
    return;
  }
  struct cf_host_state host;
  cf_process_start();
  if (!cf_unit_has_known_abi(unit)) {
    warn_of_other_abi(unit);
  } else if (cf_enter_and_lock(&host)) {
    cf_unit_register(unit);
    cf_unlock_and_leave(&host);
    cf_start_census_for(unit);
  }
}

struct counters_request {
  struct cf_unit_handle *unit;
  uint64_t *counters;
};

static void reserve_counters(void *argument, const uint64_t *registers) {
  (void)registers;
  struct counters_request *request = argument;
  struct cf_host_state host;
  if (!cf_enter_and_lock(&host))
    return;
  request->counters = cf_register_caller(request->unit) ? cf_count_reserve(request->unit) : NULL;
  cf_unlock_and_leave(&host);
}

static uint64_t *find_counters(struct cf_unit_handle *unit) {
  if (cf_in_runtime)
    return cf_scratch_counters(unit->tables->counter_count);
  struct counters_request request = {unit, cf_count_find(unit)};
  if (!request.counters && cf_process_is_started())
    cf_run_on_spare_stack(reserve_counters, &request);
  return request.counters;
}

/* Before the first constructor the options cannot be read yet, so code counts in its unit's spare
 * counters, which registration takes over. */
CF_EXPORT uint64_t *__cachefrag_attach(struct cf_unit_handle *unit) {
  if (cf_leader)
    return cf_leader->attach(unit);
  uint64_t *counters = cf_unit_has_known_abi(unit) ? find_counters(unit) : NULL;
  return counters ? counters : unit->spare_counters;
}

static void step_sampler_locked(void *unit, const uint64_t *registers) {
  (void)registers;
  struct cf_host_state host;
  if (!cf_enter_and_lock(&host))
    return;
  cf_sampler_step_locked(cf_register_caller(unit));
  cf_unlock_and_leave(&host);
}

/* Out of line, so that the usual call of __cachefrag_sample needs no frame. */
__attribute__((noinline)) static void step_sampler(struct cf_unit_handle *unit,
                                                   uint32_t function_site, const void *thunk) {
  /* A burst that enters a new unit goes on, once the unit's sites have their numbers. */
  if (cf_in_runtime || !cf_process_is_started())
    cf_sampler_postpone();
  else if (!cf_unit_is_registered(unit) ||
           !cf_sampler_step(&(struct cf_check){unit, unit->first_site + function_site, thunk}))
    cf_run_on_spare_stack(step_sampler_locked, unit);
}

CF_EXPORT void __cachefrag_sample(struct cf_unit_handle *unit, uint32_t function_site) {
  if (cf_leader)
    cf_leader->sample(unit, function_site);
  else if (__builtin_expect(!cf_unit_is_registered(unit) || !cf_sampler_continue_batch(), 0))
    step_sampler(unit, function_site, __builtin_return_address(0));
}

/* The kernel refuses to lock more than the limit, and counts all that is mapped. */
CF_EXPORT int __cachefrag_after_mlockall(int result, int flags) {
  if (cf_leader)
    return cf_leader->after_mlockall(result, flags);
  struct cf_host_state host;
  if (!cf_enter_and_lock(&host))
    return result;
  if (result != 0 && host.error_number == ENOMEM) {
    cf_store_unmap_unused();
    result = mlockall(flags);
  }
  if (result == 0) {
    cf_store_unlock_unused();
    cf_leave_mappings_unlocked();
  }
  cf_unlock_and_leave(&host);
  return result;
}

/* Other threads could go on timing, but those that this one starts could not. */
CF_EXPORT void __cachefrag_before_system_call(long number, long argument) {
  if (cf_leader) {
    cf_leader->before_system_call(number, argument);
  } else if (cf_call_switches_cpu_clock(number, argument)) {
    cf_cpu_clock_is_off = true;
    /* Another copy of the runtime would time the rest of the batch. */
    __atomic_fetch_and((uintptr_t *)&__cachefrag_thread.trace_limit,
                       ~(uintptr_t)CF_LIMIT_ASKS_FOR_TIMING, __ATOMIC_RELAXED);
  }
}

CF_ALIGNS_STACK void __cachefrag_reset(void) {
  struct cf_host_state host;
  if (cf_leader)
    cf_leader->reset();
  if (cf_leader || !cf_enter_and_lock(&host))
    return;
  cf_counters_reset(cf_units_counter_count());
  cf_sampler_reset();
  cf_unlock_and_leave(&host);
  cf_reset_census();
}

static void set_paused(bool is_paused) {
  struct cf_host_state host;
  if (!cf_enter_and_lock(&host))
    return;
  if (atomic_exchange(&cf_paused, is_paused) != is_paused) {
    cf_threads_detach_below(SIZE_MAX);
    if (is_paused)
      cf_sampler_pause();
    else
      cf_sampler_resume();
  }
  cf_unlock_and_leave(&host);
}

CF_ALIGNS_STACK void __cachefrag_pause(void) {
  if (cf_leader)
    cf_leader->pause();
  else
    set_paused(true);
}

CF_ALIGNS_STACK void __cachefrag_resume(void) {
  if (cf_leader)
    cf_leader->resume();
  else
    set_paused(false);
}

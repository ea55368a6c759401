#include "collect/lifecycle/lifecycle.h"

#include "collect/count/units.h"
#include "collect/lifecycle/children.h"
#include "collect/loader/copies.h"
#include "collect/sample/sample.h"
#include "collect/store/store.h"
#include "collect/system/clock.h"
#include "collect/system/lock.h"
#include "collect/system/log.h"
#include "collect/system/settings.h"

#include <pthread.h>

/* ---- Forks ---- */

/* Other threads may have been changing any of this state at the fork, so none of it is read. */
static void drop_state_of_parent(void) {
  cf_fork_page->owner = cf_process_id();
  cf_allocator_after_fork();
  cf_counters_after_fork();
  cf_threads_after_fork();
  cf_sampler_after_fork();
  cf_log_after_fork();
}

static void after_fork(void) {
  struct cf_host_state host;
  if (!cf_fork_page || !cf_enter_runtime(&host))
    return;
  /* An earlier fork handler of the host may have entered the runtime already. */
  if (cf_process_owner() != cf_process_id()) {
    *cf_fork_page = (struct cf_fork_page){0};
    drop_state_of_parent();
  }
  cf_leave_runtime(&host);
}

CF_EXPORT void __cachefrag_after_raw_fork(void) {
  if (cf_leader)
    cf_leader->after_raw_fork();
  else if (cf_fork_page && cf_process_owner() == 0)
    after_fork();
}

/* A child gets its profile only when it calls in, so one that goes straight to exec leaves no file.
 */
static void set_up_forked_child(void) {
  if (cf_process_owner() == 0)
    drop_state_of_parent();
  if (!cf_fork_page->has_profile) {
    cf_fork_page->has_profile = true;
    cf_children_add_self();
    cf_store_open(true);
    cf_units_after_fork();
  }
}

/* ---- The way in ---- */

bool cf_enter_and_lock(struct cf_host_state *host) {
  if (!cf_fork_page || !cf_enter_runtime(host))
    return false;
  if (cf_must_wait_for_exit())
    cf_wait_for_exit();
  cf_lock();
  set_up_forked_child();
  return true;
}

void cf_unlock_and_leave(const struct cf_host_state *host) {
  cf_thread_attach(cf_units_counter_count());
  cf_unlock();
  cf_leave_runtime(host);
}

/* ---- Threads ---- */

struct cf_thread *cf_register_caller(struct cf_unit_handle *unit) {
  if (!cf_unit_register(unit))
    return NULL;
  if (!cf_own_thread && cf_thread_register())
    cf_sampler_start_thread(cf_own_thread);
  return cf_own_thread;
}

static void end_thread(void *unused) {
  (void)unused;
  struct cf_host_state host;
  if (!cf_own_thread || !cf_enter_and_lock(&host))
    return;
  struct cf_thread *thread = cf_own_thread; /* entering resets it in a forked child */
  if (thread && thread->stage != CF_THREAD_ENDING) {
    cf_sampler_end_thread(thread);
    cf_thread_end(thread);
  }
  cf_unlock_and_leave(&host);
}

/* ---- The process ---- */

void cf_process_start(void) {
  static atomic_flag is_started = ATOMIC_FLAG_INIT;
  struct cf_host_state host;
  if (cf_fork_page || !cf_enter_runtime(&host))
    return;
  struct cf_fork_page *page = atomic_flag_test_and_set(&is_started) ? NULL : cf_fork_page_create();
  if (page) {
    cf_settings_load();
    if (cf_options.sampling_rate)
      cf_check_cpu_clock();
    cf_children_start();
    cf_threads_start(end_thread);
    pthread_atfork(NULL, NULL, after_fork);
    cf_fork_page = page;
    cf_store_open(false);
    cf_unlock();
  }
  cf_leave_runtime(&host);
}

bool cf_process_is_started(void) { return cf_fork_page != NULL; }

bool cf_process_has_profile(void) {
  return cf_fork_page && cf_fork_page->has_profile && cf_process_owner() == cf_process_id();
}

void cf_stop_other_threads(void) {
  cf_announce_exit();
  cf_threads_detach_below(SIZE_MAX);
}

#include "collect/process.h"

#include "collect/counters.h"
#include "collect/log.h"
#include "collect/sampler.h"
#include "collect/settings.h"
#include "collect/store.h"
#include "collect/system.h"
#include "collect/threads.h"
#include "collect/units.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A held thread may own a lock that the exiting one needs, so it is not held for ever. */
enum { HOLD_LIMIT_SECONDS = 5 };

/* The kernel zeroes this page in a child, however it was forked. So the child finds the locks free,
 * and fork never has to wait for them. */
struct fork_page {
  atomic_uint lock, reporting_lock, is_holding_threads;
  pid_t owner;
  bool has_profile;
};

static struct fork_page *_Atomic page; /* null until the runtime has started */

static CF_THREAD_LOCAL bool is_exiting_thread;

atomic_bool cf_paused;

/* Other threads may have been changing any of this state at the fork, so none of it is read. */
static void forget_parent(void) {
  page->owner = cf_process_id();
  cf_allocator_forget();
  cf_counters_forget();
  cf_threads_forget();
  cf_sampler_forget();
  cf_log_after_fork();
}

static void after_fork(void) {
  struct cf_shield shield;
  if (!page || !cf_shield_raise(&shield))
    return;
  /* An earlier fork handler of the host may have entered the runtime already. */
  if (page->owner != cf_process_id()) {
    *page = (struct fork_page){0};
    forget_parent();
  }
  cf_shield_lower(&shield);
}

CF_EXPORT void __cachefrag_after_raw_fork(void) {
  if (page && page->owner == 0)
    after_fork();
}

void cf_lock(void) {
  cf_word_lock(&page->lock);
  if (page->owner == 0)
    forget_parent();
  /* A child gets its profile only now, so one that goes straight to exec leaves no file. */
  if (!page->has_profile) {
    page->has_profile = true;
    cf_store_open(true);
    cf_units_save_again();
  }
}

void cf_unlock(void) { cf_word_unlock(&page->lock); }

bool cf_enter(struct cf_shield *shield) {
  if (!page || !cf_shield_raise(shield))
    return false;
  if (cf_caller_is_held() && !cf_word_await_zero(&page->is_holding_threads, HOLD_LIMIT_SECONDS))
    cf_word_clear(&page->is_holding_threads);
  cf_lock();
  return true;
}

void cf_leave(struct cf_shield *shield) {
  cf_thread_publish_counters();
  cf_unlock();
  cf_shield_lower(shield);
}

void cf_lock_reporting(void) { cf_word_lock(&page->reporting_lock); }

void cf_unlock_reporting(void) { cf_word_unlock(&page->reporting_lock); }

void cf_hold_other_threads(void) {
  cf_lock();
  is_exiting_thread = true;
  page->is_holding_threads = true;
  cf_threads_detach_below(SIZE_MAX);
  cf_unlock();
}

bool cf_caller_is_held(void) {
  return atomic_load_explicit(&page->is_holding_threads, memory_order_relaxed) &&
         !is_exiting_thread;
}

void cf_process_start(void) {
  static atomic_flag is_started = ATOMIC_FLAG_INIT;
  struct cf_shield shield;
  if (page || !cf_shield_raise(&shield))
    return;
  struct fork_page *fresh = atomic_flag_test_and_set(&is_started) ? NULL : cf_map_memory(1);
  if (fresh) {
    syscall(SYS_madvise, fresh, cf_page_bytes(), MADV_WIPEONFORK);
    *fresh = (struct fork_page){.owner = cf_process_id(), .has_profile = true};
    cf_settings_load();
    cf_threads_start();
    pthread_atfork(NULL, NULL, after_fork);
    cf_word_lock(&fresh->lock);
    page = fresh;
    cf_store_open(false);
    cf_unlock();
  }
  cf_shield_lower(&shield);
}

bool cf_process_is_started(void) { return page != NULL; }

pid_t cf_process_owner(void) { return page->owner; }

bool cf_process_has_profile(void) {
  return page && page->has_profile && page->owner == cf_process_id();
}

#include "collect/system/lock.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { EXIT_WAIT_SECONDS = 5 };

struct cf_fork_page *_Atomic cf_fork_page;

static CF_THREAD_LOCAL bool is_exiting_thread;

struct cf_fork_page *cf_fork_page_create(void) {
  struct cf_fork_page *page = cf_map_memory(sizeof *page);
  if (!page)
    return NULL;
  syscall(SYS_madvise, page, cf_page_bytes(), MADV_WIPEONFORK);
  *page = (struct cf_fork_page){.owner = cf_process_id(), .has_profile = true};
  cf_word_lock(&page->lock);
  return page;
}

void cf_lock(void) { cf_word_lock(&cf_fork_page->lock); }

void cf_unlock(void) { cf_word_unlock(&cf_fork_page->lock); }

void cf_lock_reporting(void) { cf_word_lock(&cf_fork_page->reporting_lock); }

void cf_unlock_reporting(void) { cf_word_unlock(&cf_fork_page->reporting_lock); }

pid_t cf_process_owner(void) { return cf_fork_page->owner; }

void cf_announce_exit(void) {
  is_exiting_thread = true;
  cf_fork_page->is_exiting = true;
}

bool cf_must_wait_for_exit(void) {
  return atomic_load_explicit(&cf_fork_page->is_exiting, memory_order_relaxed) &&
         !is_exiting_thread;
}

void cf_wait_for_exit(void) {
  if (!cf_word_await_zero(&cf_fork_page->is_exiting, EXIT_WAIT_SECONDS))
    cf_word_clear(&cf_fork_page->is_exiting);
}

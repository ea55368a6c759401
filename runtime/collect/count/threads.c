/* A thread counts fastest while it is attached. But it must be detached when a library needs more
 * counters or collection pauses, which is a store into that thread's memory, and the memory goes
 * away with the thread. So a thread is attached only while it is sure to announce its end, through
 * its key's destructor. Before and after, it gets its counters from __cachefrag_attach each time,
 * and only the kernel can say that it died. */
#include "collect/count/threads.h"

#include "collect/system/lock.h"
#include "support/numbers.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc calls the host's calloc to store the value of any later key. */
enum { KEYS_WITHOUT_ALLOCATION = 32 };

/* A thread may first meet instrumented code when no more destructors will run, as when glibc calls
 * the host's free on its way out. Such a thread makes fewer calls than this. */
enum { MAX_CALLS_WHILE_DYING = 256 };

atomic_bool cf_paused;
CF_THREAD_LOCAL struct cf_thread *cf_own_thread;

static pthread_key_t end_key;
static bool has_end_key;

static struct registry {
  struct cf_thread *newest;
  struct cf_thread *retired; /* those that are ending or dead */
  size_t record_count, record_count_for_search;
  uint32_t next_number;
} registry;

/* True unless the kernel says that the thread is gone. */
static bool is_alive(pid_t thread_id) {
  return thread_id == 0 || syscall(SYS_tgkill, cf_process_owner(), thread_id, 0) == 0 ||
         errno != ESRCH;
}

static void retire(struct cf_thread *thread, enum cf_thread_stage stage) {
  thread->stage = stage;
  thread->next_retired = registry.retired;
  registry.retired = thread;
}

void cf_thread_end(struct cf_thread *thread) {
  thread->id = cf_thread_id();
  retire(thread, CF_THREAD_ENDING);
}

/* Takes the last key that will do. After dlmopen, or dlopen in a static program, a second C library
 * hands out the same keys again, from the first on, and their values share one place in a thread.
 */
void cf_threads_start(void (*on_end)(void *unused)) {
  pthread_key_t keys[KEYS_WITHOUT_ALLOCATION];
  size_t count = 0;
  for (pthread_key_t key; count < CF_LENGTH(keys) && pthread_key_create(&key, on_end) == 0;) {
    if (key >= KEYS_WITHOUT_ALLOCATION) {
      pthread_key_delete(key);
      break;
    }
    keys[count++] = key;
  }
  has_end_key = count > 0;
  if (has_end_key)
    end_key = keys[--count];
  while (count > 0)
    pthread_key_delete(keys[--count]);
}

static struct cf_thread *take_dead_record(void) {
  for (struct cf_thread **link = &registry.retired; *link; link = &(*link)->next_retired) {
    struct cf_thread *thread = *link;
    if (thread->stage == CF_THREAD_DEAD || !is_alive(thread->id)) {
      *link = thread->next_retired;
      return thread;
    }
  }
  return NULL;
}

/* Finds the threads that died unannounced. The next search waits until there are twice as many
 * records as threads alive now, which keeps its cost constant per new thread. */
static void find_dead_threads(void) {
  size_t alive_count = 0;
  for (struct cf_thread *thread = registry.newest; thread; thread = thread->next) {
    if (thread->stage == CF_THREAD_ENDING || is_alive(thread->id))
      alive_count++;
    else if (thread->stage != CF_THREAD_DEAD)
      retire(thread, CF_THREAD_DEAD);
  }
  registry.record_count_for_search = 2 * alive_count;
}

static struct cf_thread *take_record(void) {
  struct cf_thread *thread = take_dead_record();
  if (!thread && registry.record_count >= registry.record_count_for_search) {
    find_dead_threads();
    thread = take_dead_record();
  }
  if (thread)
    return thread;
  thread = cf_allocate_forever(sizeof *thread);
  if (thread) {
    thread->next = registry.newest;
    registry.newest = thread;
    registry.record_count++;
  }
  return thread;
}

struct cf_thread *cf_thread_register(void) {
  struct cf_thread *thread = take_record();
  if (!thread)
    return NULL;
  thread->state = &__cachefrag_thread;
  thread->number = registry.next_number++;
  /* A vfork child borrows its parent's thread, but has an id of its own. */
  thread->id = cf_process_id() == cf_process_owner() ? cf_thread_id() : 0;
  thread->stage = CF_THREAD_NEW;
  thread->attach_count = 0;
  thread->attached_base = 0;
  if (has_end_key)
    pthread_setspecific(end_key, thread);
  cf_own_thread = thread;
  return thread;
}

struct cf_thread *cf_threads(void) { return registry.newest; }

struct cf_block *cf_thread_block(struct cf_thread *thread) {
  return atomic_load_explicit(&cf_paused, memory_order_relaxed) ? &thread->discarded
                                                                : &thread->counted;
}

static bool will_announce_end(const struct cf_thread *thread) {
  return has_end_key && thread->attach_count >= MAX_CALLS_WHILE_DYING &&
         thread->stage != CF_THREAD_ENDING;
}

bool cf_thread_note_attach(struct cf_thread *thread) {
  thread->attach_count += thread->attach_count < MAX_CALLS_WHILE_DYING;
  return will_announce_end(thread) || cf_must_wait_for_exit();
}

void cf_thread_attach(size_t counter_count) {
  struct cf_thread *thread = cf_own_thread;
  if (!thread || !will_announce_end(thread) || cf_must_wait_for_exit())
    return;
  thread->stage = CF_THREAD_RUNNING;
  const struct cf_block *block = cf_thread_block(thread);
  if (!block->counters || block->capacity < counter_count)
    return;
  thread->attached_base = (int64_t)block->counters;
  __atomic_store_n(&__cachefrag_thread.counters_base, thread->attached_base, __ATOMIC_RELAXED);
}

/* Even an attached thread can die unannounced, as by the exit system call. And the kernel still
 * knows a thread for a moment after it was joined, when its memory may be gone. */
static void detach(struct cf_thread *thread) {
  int64_t *base = &thread->state->counters_base;
  if (!is_alive(thread->id))
    retire(thread, CF_THREAD_DEAD);
  else if (cf_word_equals(base, (uint32_t)thread->attached_base))
    __atomic_store_n(base, CF_UNATTACHED, __ATOMIC_SEQ_CST);
  thread->attached_base = 0;
}

void cf_threads_detach_below(size_t counter_count) {
  for (struct cf_thread *thread = registry.newest; thread; thread = thread->next)
    if (thread->stage == CF_THREAD_RUNNING && thread->attached_base != 0 &&
        cf_thread_block(thread)->capacity < counter_count)
      detach(thread);
}

void cf_threads_after_fork(void) {
  registry = (struct registry){0};
  cf_own_thread = NULL;
  __cachefrag_thread.counters_base = CF_UNATTACHED;
}

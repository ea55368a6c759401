/* One record for each thread that runs instrumented code. A new thread takes over a dead one's
 * record, counters and all, so memory follows the threads alive. */
#ifndef CF_COLLECT_COUNT_THREADS_H
#define CF_COLLECT_COUNT_THREADS_H

#include "cachefrag_abi.h"
#include "collect/count/counters.h"
#include "collect/system/host_state.h"

#include <sys/types.h>

struct cf_thread_sampler;

enum cf_thread_stage {
  CF_THREAD_NEW,     /* not yet sure to run its key's destructor when it ends */
  CF_THREAD_RUNNING, /* other threads may write to its `state`, under the lock */
  CF_THREAD_ENDING,  /* its destructor has run, but it may still run instrumented code */
  CF_THREAD_DEAD,
};

struct cf_thread {
  struct cf_thread *next;
  struct cf_thread *next_retired;
  struct cf_thread_state *state;
  struct cf_thread_sampler *sampler; /* the sampler's own: null at first, and kept on reuse */
  uint32_t number;                   /* from 0 in order of appearance, never reused */
  pid_t id;                          /* 0 while unknown */
  enum cf_thread_stage stage;
  uint32_t attach_count;
  int64_t attached_base; /* the counters_base that it was given; 0 while it is detached */
  struct cf_block counted;
  struct cf_block discarded; /* takes the counts while collection is paused */
};

/* Set between cachefrag_pause and cachefrag_resume. Changes only under the lock. */
extern atomic_bool cf_paused;

/* The caller's record; null until cf_thread_register, and again in a forked child. */
extern CF_THREAD_LOCAL struct cf_thread *cf_own_thread;

/* The block that the thread should be counting in. */
struct cf_block *cf_thread_block(struct cf_thread *thread);

/* Notes a call of __cachefrag_attach, and says whether it has to take the lock. */
bool cf_thread_note_attach(struct cf_thread *thread);

/* Has each registered thread call `on_end` as it ends, if a thread key can be had. */
void cf_threads_start(void (*on_end)(void *unused));

/* Everything below needs the lock. */

/* Gives the caller, which has none, a record. Returns it, or null when memory has run out. */
struct cf_thread *cf_thread_register(void);

/* For the caller's own record, from `on_end`: frees it for reuse once the thread is gone. */
void cf_thread_end(struct cf_thread *thread);

/* The head of the list of all records, dead ones included. */
struct cf_thread *cf_threads(void);

/* Lets the caller's instrumented code find its block without a call, where that is safe and the
 * block has this many counters. */
void cf_thread_attach(size_t counter_count);

/* Sends each thread that has fewer counters than this back through __cachefrag_attach. */
void cf_threads_detach_below(size_t counter_count);

/* In a forked child: drops the records of the parent's threads. */
void cf_threads_after_fork(void);

#endif

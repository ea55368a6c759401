/* One record for each thread that runs instrumented code. A new thread takes over a dead one's
 * record, counters and all, so memory follows the threads alive. */
#ifndef CF_COLLECT_THREADS_H
#define CF_COLLECT_THREADS_H

#include "cachefrag_abi.h"
#include "collect/counters.h"
#include "collect/shield.h"

#include <sys/types.h>

struct cf_thread_sampler;

enum cf_thread_stage {
  CF_THREAD_NEW,     /* too young to be trusted to announce its end */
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
  int64_t published_base; /* 0 once it has been taken back */
  struct cf_block counted;
  struct cf_block discarded; /* takes the counts while collection is paused */
};

extern CF_EXPORT CF_THREAD_LOCAL struct cf_thread_state __cachefrag_thread;

/* The caller's record; null until cf_thread_adopt, and again in a forked child. */
extern CF_THREAD_LOCAL struct cf_thread *cf_own_thread;

/* The block that the thread should be counting in. */
struct cf_block *cf_thread_block(struct cf_thread *thread);

/* Notes a call of __cachefrag_attach, and says whether it has to go through cf_enter. */
bool cf_thread_note_attach(struct cf_thread *thread);

/* Prepares to hear of threads that end. */
void cf_threads_start(void);

/* True unless the kernel says that the thread is gone. */
bool cf_thread_is_alive(pid_t thread_id);

/* Everything below needs the lock. */

/* The caller's record, made if need be; null when memory has run out. */
struct cf_thread *cf_thread_adopt(void);

/* The head of the list of all records, dead ones included. */
struct cf_thread *cf_threads(void);

/* Lets the caller's instrumented code find its counters without a call, where that is safe. */
void cf_thread_publish_counters(void);

/* Sends each thread that has fewer counters than this back through __cachefrag_attach. */
void cf_threads_detach_below(size_t counter_count);

/* In a forked child: drops the records of the parent's threads. */
void cf_threads_forget(void);

#endif

/* Runs threads so that they work in the same stretch of time on any number of free cores. */
#ifndef CF_TEST_THREADS_H
#define CF_TEST_THREADS_H

#include "case.h"

#include <pthread.h>

enum { MAX_THREADS = 8, STEPS_PER_BATCH = 10000, MIN_BATCHES = 100, MIN_ALTERNATIONS = 12 };

/* One batch of one thread's work. */
typedef void batch_function(int thread);

static struct __attribute__((aligned(128))) {
  batch_function *batch;
  int thread_count;
  int last_thread;
  int satisfied_count;
} crew;

/* Works until every thread has had enough batches, and has often seen another at work between. */
static inline void *work_in_crew(void *argument) {
  int thread = *(int *)argument;
  int batches = 0, alternations = 0, is_satisfied = 0;
  while (__atomic_load_n(&crew.satisfied_count, __ATOMIC_RELAXED) < crew.thread_count) {
    crew.batch(thread);
    batches++;
    alternations += __atomic_exchange_n(&crew.last_thread, thread, __ATOMIC_RELAXED) != thread;
    if (!is_satisfied && batches >= MIN_BATCHES && alternations >= MIN_ALTERNATIONS) {
      is_satisfied = 1;
      __atomic_fetch_add(&crew.satisfied_count, 1, __ATOMIC_RELAXED);
    }
  }
  return NULL;
}

/* Each thread gets a pointer to its number. */
static inline void run_threads(int thread_count, void *(*work)(void *)) {
  pthread_t threads[MAX_THREADS];
  int numbers[MAX_THREADS];
  for (int i = 0; i < thread_count; i++) {
    numbers[i] = i;
    if (pthread_create(&threads[i], NULL, work, &numbers[i]) != 0)
      abort();
  }
  for (int i = 0; i < thread_count; i++)
    pthread_join(threads[i], NULL);
}

static inline void run_crew(int thread_count, batch_function *batch) {
  crew.batch = batch;
  crew.thread_count = thread_count;
  crew.satisfied_count = 0;
  run_threads(thread_count, work_in_crew);
}

#endif

/* Runs threads so that they work in the same stretch of time on any number of free cores. */
#ifndef CF_TEST_CREW_H
#define CF_TEST_CREW_H

#include "case.h"

#include <pthread.h>

enum { MAX_THREADS = 8, STEPS_PER_BATCH = 10000, MIN_BATCHES = 120, MAX_BATCHES_ALONE = 10 };

/* One batch of one thread's work. */
typedef void batch_function(int thread);

/* No struct, so that a report lists only the test's own. */
static batch_function *volatile crew_batch; /* Never inlined, so that it has a frame. */
static int crew_thread_count;
static int crew_last_thread __attribute__((aligned(128)));
static int crew_satisfied_count __attribute__((aligned(128)));

/* Works until every thread has had enough batches. Only those count that come soon after another
 * thread's, since on a busy machine one thread may run alone for long. */
static inline void *work_in_crew(void *argument) {
  int thread = *(int *)argument;
  int batches = 0, batches_alone = 0, is_satisfied = 0;
  while (__atomic_load_n(&crew_satisfied_count, __ATOMIC_RELAXED) < crew_thread_count) {
    crew_batch(thread);
    if (__atomic_exchange_n(&crew_last_thread, thread, __ATOMIC_RELAXED) != thread)
      batches_alone = 0;
    batches += batches_alone++ < MAX_BATCHES_ALONE;
    if (!is_satisfied && batches >= MIN_BATCHES) {
      is_satisfied = 1;
      __atomic_fetch_add(&crew_satisfied_count, 1, __ATOMIC_RELAXED);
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
  crew_batch = batch;
  crew_thread_count = thread_count;
  crew_satisfied_count = 0;
  run_threads(thread_count, work_in_crew);
}

#endif

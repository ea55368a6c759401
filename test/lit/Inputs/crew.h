/* Runs threads so that they work in the same stretch of time on any number of free cores. */
#ifndef CF_TEST_CREW_H
#define CF_TEST_CREW_H

#include "case.h"

#include <pthread.h>

enum { MAX_THREADS = 8, STEPS_PER_BATCH = 10000, MIN_BATCHES = 120, LEAST_TURNS = 12 };

/* One batch of one thread's work. */
typedef void batch_function(int thread);

/* What a crew shares. No struct, so that a report lists only the test's own. */
enum { CREW_LAST_MEMBER, CREW_SATISFIED_COUNT = 32, CREW_WORDS = 64 };

/* Works until every member has had enough batches. Only those count that come soon after another
 * member's, since on a busy machine one may run alone for long. */
static inline void work_until_all_are_satisfied(batch_function *batch, int member, int member_count,
                                                int least_batches, int shared[CREW_WORDS]) {
  int most_alone = least_batches / LEAST_TURNS;
  int batches = 0, batches_alone = most_alone, is_satisfied = 0;
  while (__atomic_load_n(&shared[CREW_SATISFIED_COUNT], __ATOMIC_RELAXED) < member_count) {
    batch(member);
    if (__atomic_exchange_n(&shared[CREW_LAST_MEMBER], member, __ATOMIC_RELAXED) != member)
      batches_alone = 0;
    batches += batches_alone++ < most_alone;
    if (!is_satisfied && batches >= least_batches) {
      is_satisfied = 1;
      __atomic_fetch_add(&shared[CREW_SATISFIED_COUNT], 1, __ATOMIC_RELAXED);
    }
  }
}

static batch_function *volatile crew_batch; /* Never inlined, so that it has a frame. */
static int crew_thread_count;
static int crew_shared[CREW_WORDS] __attribute__((aligned(128)));

static inline void *work_in_crew(void *argument) {
  work_until_all_are_satisfied(crew_batch, *(int *)argument, crew_thread_count, MIN_BATCHES,
                               crew_shared);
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
  crew_shared[CREW_SATISFIED_COUNT] = 0;
  run_threads(thread_count, work_in_crew);
}

#endif

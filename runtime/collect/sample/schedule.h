/* When rounds begin. Progress is measured by the work of all threads together and not by time, so a
 * program with one thread is sampled at the same places in every run. The period is the mean work
 * between two rounds. */
#ifndef CF_COLLECT_SAMPLE_SCHEDULE_H
#define CF_COLLECT_SAMPLE_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

enum {
  /* A burst must be long enough to warm the simulated L1 cache, and then to show its misses. */
  CF_BURST_WORK = 30000,
  /* The reservoir's slots, for each unit of the option `precision`. They bound the samples' memory,
   * however long the run. */
  CF_KEPT_BURSTS = 112,
};

/* All zeros is the start of a run, where the first round is due at once. */
struct cf_schedule {
  uint64_t total_work, next_round_work, period_work;
  uint64_t last_due_work; /* when the latest round was due; it may have begun earlier */
  uint64_t random_state;
  uint64_t last_lifetime_work; /* of the thread that ended last */
  uint64_t usual_rate_until_work;
  uint32_t round;
  uint32_t joined_count, new_thread_count; /* in this round */
};

static inline bool cf_schedule_is_due(const struct cf_schedule *schedule) {
  return schedule->total_work >= schedule->next_round_work;
}

/* Threads that take turns on a core are sampled together only if a round outlasts a turn. So once a
 * thread has missed a round while preempted, a higher precision does not raise the rate until
 * the run is twice as long. */
static inline void cf_schedule_note_lack_of_cores(struct cf_schedule *schedule) {
  schedule->usual_rate_until_work = 2 * schedule->total_work;
}

/* The factor on the rate for the next round. */
static inline uint32_t cf_schedule_precision(const struct cf_schedule *schedule, uint32_t asked) {
  return schedule->total_work < schedule->usual_rate_until_work ? 1 : asked;
}

void cf_schedule_begin_round(struct cf_schedule *schedule, uint32_t rate_percent);

/* Chance leaves some functions without a burst for long, and a short phase may hold many of the
 * misses. So in a process with one thread, a function that has waited too long gets the next round
 * early. The later rounds stay where they were. All zeros is a function that has had no burst. */
struct cf_function_wait {
  uint64_t work : 63; /* since a burst last began in it */
  uint64_t has_had_burst : 1;
};

/* Notes more work in the function, and returns whether a round is to begin there now. */
bool cf_schedule_is_early_round_due(const struct cf_schedule *schedule,
                                    struct cf_function_wait *wait, uint64_t work);

/* Whether a thread that has just learnt of the round may trace a burst in it. */
bool cf_schedule_admit(struct cf_schedule *schedule, bool is_new_thread);

/* How much work a thread may do before it must flush it to `total_work`. */
uint64_t cf_schedule_max_pending_work(const struct cf_schedule *schedule, uint32_t thread_count);

#endif

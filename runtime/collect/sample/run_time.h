/* The times that waiting is set against: the whole run's, and the pace of the work around each
 * burst. Both are taken while the program runs at full speed. */
#ifndef CF_COLLECT_SAMPLE_RUN_TIME_H
#define CF_COLLECT_SAMPLE_RUN_TIME_H

#include "collect/system/clock.h"
#include "collect/system/cpu.h"
#include "collect/system/settings.h"

static inline bool cf_is_timing(void) {
  return CF_HAS_CPU_CLOCK && cf_options.timing && !cf_cpu_clock_is_off;
}

/* ---- The pace: one thread's own, which starts as all zeros ---- */

/* A stretch is the work between two polls. Those beside a burst are cut to about its length, so
 * that they lie in its phase of the run. */
enum { CF_PACED_STRETCH_WORK = 16384 };

struct cf_pace {
  uint64_t start_ticks; /* of the stretch under way, or 0 */
  /* For CF_PACE_WORK, in the first and the latest stretch since the last burst; or 0. */
  uint32_t first_ticks, latest_ticks;
};

/* Starts a stretch, and returns its work: at most `poll_work`, and no more than `work_left`, after
 * which a burst may begin. */
uint64_t cf_pace_start(struct cf_pace *pace, uint64_t work_left, uint64_t poll_work);

void cf_pace_stop(struct cf_pace *pace, uint64_t work);

/* ---- The process's user CPU time, which each call brings up to date in the profile. All need the
 * lock. ---- */

/* From now on it runs, or stands still. */
void cf_user_time_run(bool runs);

/* Leaves out what tracing this many events took. */
void cf_user_time_note_burst(uint32_t event_count);

/* Sets it to 0, standing still. */
void cf_user_time_clear(void);

#endif

#include "cachefrag/tune/timing.h"

#include "cachefrag/measure/status.h"
#include "cachefrag/tune/thresholds.h"
#include "support/numbers.h"

#include <math.h>

bool cf_run_checked(struct cf_tuning *tuning, struct cf_checked_variant *checked) {
  if (!cf_take_step(&tuning->project, &checked->variant, CF_RUN_STEP))
    return false;
  bool is_other = tuning->project.run.checksum != tuning->checksum;
  checked->has_other_output |= is_other;
  return !is_other || tuning->options.ignores_output;
}

static bool run_side(void *context, enum cf_side side, uint32_t pair, struct cf_sample *sample) {
  struct cf_variant_timing *timing = context;
  struct cf_tuning *tuning = timing->tuning;
  if (pair >= CF_FIRST_LOOK_PAIRS && cf_elapsed_seconds() > timing->end_seconds)
    return false;
  if (!cf_run_checked(tuning, timing->sides[side])) {
    timing->is_cut_short = tuning->project.run.ending == CF_CUT_SHORT;
    timing->faulty = timing->is_cut_short ? NULL : timing->sides[side];
    return false;
  }
  *sample = cf_sample_of(&tuning->project.run, &tuning->options);
  return true;
}

void cf_prepare_timing(struct cf_tuning *tuning, struct cf_variant_timing *timing,
                       struct cf_checked_variant *old_side, struct cf_checked_variant *new_side,
                       double seconds) {
  *timing = (struct cf_variant_timing){.tuning = tuning,
                                       .sides = {old_side, new_side},
                                       .end_seconds = cf_elapsed_seconds() + seconds};
  cf_start_series(&timing->series, &tuning->options, run_side, timing);
  timing->series.tolerance = &tuning->tolerance;
  timing->series.gain.speed_allowance = fmax(tuning->allowance, CF_LEAST_ALLOWANCE);
}

bool cf_run_timing(struct cf_variant_timing *timing) {
  cf_run_pairs(timing->tuning->arena, &timing->series);
  return !timing->faulty && !timing->is_cut_short;
}

static double pair_seconds(const struct cf_tuning *tuning) {
  return CF_SIDE_COUNT * tuning->step_seconds[CF_RUN_STEP];
}

double cf_spare_seconds(const struct cf_tuning *tuning) {
  return cf_seconds_left() - fmin(CF_WANTED_FINAL_PAIRS * pair_seconds(tuning),
                                  CF_MAX_FINAL_SHARE * tuning->limit_seconds);
}

double cf_trial_seconds(const struct cf_tuning *tuning, uint32_t pairs) {
  if (tuning->options.max_pairs)
    pairs = CF_MIN(pairs, tuning->options.max_pairs);
  return tuning->setup_seconds + pairs * pair_seconds(tuning);
}

static bool time_moved_build(struct cf_tuning *tuning, const char *flags, uint32_t pairs,
                             struct cf_interval *speed) {
  struct cf_project *project = &tuning->project;
  struct cf_checked_variant moved = {0};
  bool is_timed = cf_new_variant(project, &moved.variant, NULL, flags) &&
                  cf_take_step(project, &moved.variant, CF_BUILD_STEP) &&
                  cf_run_checked(tuning, &moved);
  if (is_timed) {
    struct cf_variant_timing timing;
    cf_prepare_timing(tuning, &timing, &tuning->original, &moved, INFINITY);
    timing.series.tolerance = NULL;
    timing.series.min_pairs = pairs;
    timing.series.max_pairs = CF_MIN(timing.series.max_pairs, pairs);
    is_timed = cf_run_timing(&timing);
    *speed = timing.series.gain.speed;
  }
  cf_discard_variant(project, &moved.variant);
  return is_timed;
}

double cf_measure_allowance(struct cf_tuning *tuning, uint32_t pairs) {
  /* GCC and Clang both have these. Functions start a line, and then its second half; the
   * instructions that fill the first are never run. */
  static const char *const placements[] = {"-falign-functions=64",
                                           "-falign-functions=64 -fpatchable-function-entry=32,32"};
  struct cf_interval speeds[CF_LENGTH(placements)];
  uint32_t count = 0;
  for (uint32_t i = 0; i < CF_LENGTH(placements); i++) {
    double needed_seconds = cf_trial_seconds(tuning, pairs) * (1 + i * CF_TRIALS_WORTH_A_PLACEMENT);
    if (cf_spare_seconds(tuning) < needed_seconds || tuning->project.workspace.trouble ||
        cf_must_stop())
      break;
    cf_begin_step("timing the original with its code moved, to see what that alone does");
    count += time_moved_build(tuning, placements[i], pairs, &speeds[count]);
  }
  return cf_placement_allowance(speeds, count);
}

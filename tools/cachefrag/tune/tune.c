#include "cachefrag/tune/tune.h"

#include "cachefrag/copies/outputs.h"
#include "cachefrag/measure/figures.h"
#include "cachefrag/measure/status.h"
#include "cachefrag/tune/thresholds.h"
#include "cachefrag/tune/timing.h"
#include "cachefrag/tune/trial.h"
#include "common/failure.h"
#include "support/numbers.h"

#include <math.h>

static void require_patch_program(void) {
  struct cf_run run;
  cf_run_command(&(struct cf_command){.text = "command -v patch"}, INFINITY, NULL, &run);
  if (run.ending == CF_FAILED)
    cf_fail("tune needs the program `patch`, which is not on the PATH");
}

static bool take_original_step(struct cf_tuning *tuning, enum cf_step step, const char *activity) {
  struct cf_project *project = &tuning->project;
  cf_begin_step("%s", activity);
  double start_seconds = cf_elapsed_seconds();
  project->max_seconds[step] = INFINITY;
  if (!cf_take_step(project, &tuning->original.variant, step))
    return false;
  tuning->step_seconds[step] = cf_elapsed_seconds() - start_seconds;
  project->max_seconds[step] = CF_HANG_FACTOR * tuning->step_seconds[step] + CF_HANG_EXTRA_SECONDS;
  return true;
}

static bool check_original(struct cf_tuning *tuning) {
  struct cf_project *project = &tuning->project;
  if (!cf_new_variant(project, &tuning->original.variant, NULL, NULL))
    return false;
  cf_outdate_outside_objects(&project->workspace);
  if (!take_original_step(tuning, CF_BUILD_STEP, "building the original") ||
      !take_original_step(tuning, CF_RUN_STEP, "running it"))
    return false;
  tuning->checksum = project->run.checksum;
  tuning->has_output = project->run.has_output;
  if (!take_original_step(tuning, CF_RUN_STEP, "running it again") ||
      (project->run.checksum != tuning->checksum && !tuning->options.ignores_output))
    return false;
  tuning->peak_bytes = project->run.exit.costs[CF_PEAK_BYTES];
  tuning->best = tuning->original;
  return !project->commands[CF_TEST_STEP] || take_original_step(tuning, CF_TEST_STEP, "testing it");
}

/* Whether the copies can be told apart, and a wrong change from a right one. */
static bool check_setup(struct cf_tuning *tuning) {
  const char *fault = cf_check_build_outputs(&tuning->project.workspace);
  if (fault) {
    cf_say("cachefrag: %s", fault);
    tuning->has_failed = true;
    return false;
  }
  cf_warn_of_stale_outputs(&tuning->project.workspace);
  if (!tuning->project.commands[CF_TEST_STEP] &&
      (!tuning->has_output || tuning->options.ignores_output))
    cf_say(
        "cachefrag: warning: with no output to compare and no --test, only the run's exit status "
        "checks a change");
  return true;
}

static void plan_time(struct cf_tuning *tuning) {
  const double *seconds = tuning->step_seconds;
  tuning->setup_seconds = seconds[CF_BUILD_STEP] + seconds[CF_TEST_STEP];
  if (tuning->limit_seconds == 0)
    tuning->limit_seconds =
        fmax(CF_DEFAULT_LIMIT_SECONDS, CF_DEFAULT_LIMIT_BUILDS * tuning->setup_seconds +
                                           CF_DEFAULT_LIMIT_RUNS * seconds[CF_RUN_STEP]);
  cf_set_time_limit(tuning->limit_seconds);
}

static bool find_candidates(struct cf_tuning *tuning) {
  struct cf_project *project = &tuning->project;
  bool has_run = cf_profile_project(project);
  if (has_run && !cf_has_profile(project)) {
    cf_say("cachefrag: the run saved no profile. The build must compile the program that is run, "
           "with a compiler from the PATH, CC or CXX, and the run must keep CACHEFRAG_OPTIONS");
    tuning->has_failed = true;
    return false;
  }
  if (has_run && cf_find_candidates(project, tuning->peak_bytes, &tuning->candidates))
    return true;
  if (project->run.ending != CF_CUT_SHORT) {
    cf_show_failure(project->run_text, &project->run);
    cf_say("cachefrag: the project works as it is, but cannot be profiled with cachefrag's Clang");
    tuning->has_failed = true;
  }
  return false;
}

static bool can_go_on(const struct cf_tuning *tuning) {
  return !cf_must_stop() && !tuning->has_failed && !tuning->project.workspace.trouble;
}

/* While nothing is kept, there is nothing to time at the end, and so no time is set aside. */
static bool has_time_for_trial(struct cf_tuning *tuning) {
  double seconds = *tuning->best.patch ? cf_spare_seconds(tuning) : cf_seconds_left();
  tuning->is_short_of_time |= seconds < cf_trial_seconds(tuning, CF_FIRST_LOOK_PAIRS);
  return !tuning->is_short_of_time;
}

static double affordable_trials(const struct cf_tuning *tuning) {
  return floor(cf_spare_seconds(tuning) / cf_trial_seconds(tuning, CF_WANTED_TRIAL_PAIRS));
}

/* An equal share for each of the trials to come. What one does not use goes to the later ones. */
static double timing_seconds(const struct cf_tuning *tuning, uint32_t wanted_trials) {
  double trials = fmax(1, fmin(wanted_trials, affordable_trials(tuning)));
  return cf_spare_seconds(tuning) / trials - tuning->setup_seconds;
}

/* The last trial that there is time for is left to the group. */
static void try_singles(struct cf_tuning *tuning) {
  const struct cf_candidates *list = &tuning->candidates;
  uint32_t trials_left = CF_MAX_SINGLE_TRIALS;
  uint32_t singles_left = 0;
  for (uint32_t i = 0; i < list->count; i++)
    singles_left += !list->items[i].is_slight;
  for (uint32_t i = 0; i < list->count && trials_left > 0; i++) {
    struct cf_candidate *change = &list->items[i];
    if (change->is_slight)
      continue;
    bool has_timed_one = trials_left < CF_MAX_SINGLE_TRIALS;
    if (!can_go_on(tuning) || (has_timed_one && affordable_trials(tuning) < 2) ||
        !has_time_for_trial(tuning))
      return;
    uint32_t wanted_trials = CF_MIN(trials_left, singles_left) + (list->count > 1);
    singles_left--;
    cf_try_changes(tuning, &change, 1, timing_seconds(tuning, wanted_trials));
    trials_left -= change->gain.pair_count > 0;
  }
}

static void try_group(struct cf_tuning *tuning, struct cf_candidate **group, uint32_t count) {
  bool is_new = count > 1 || (count == 1 && group[0]->outcome != CF_NO_GAIN);
  if (!is_new || !can_go_on(tuning) || !has_time_for_trial(tuning))
    return;
  enum cf_outcome outcome = cf_try_changes(tuning, group, count, timing_seconds(tuning, 1));
  if (count == 1 || outcome < CF_FIRST_FAULT)
    return;
  /* Until the halves have been tried, it is not known which change is at fault. */
  for (uint32_t i = 0; i < count; i++)
    if (group[i]->outcome == outcome) {
      group[i]->outcome = CF_NOT_TRIED;
      group[i]->reason = NULL;
    }
  try_group(tuning, group, count / 2);
  try_group(tuning, group + count / 2, count - count / 2);
}

/* Gains that are too small to show alone may show together. */
static bool may_help_in_group(const struct cf_tuning *tuning, const struct cf_candidate *change) {
  if (change->outcome != CF_NO_GAIN)
    return change->outcome == CF_NOT_TRIED;
  const struct cf_measured_gain *gain = &change->gain;
  bool leans_to_gain =
      gain->speed.estimate > 1 || (change->bytes_saving > 0 && gain->memory.estimate > 1);
  return leans_to_gain && !cf_loses(gain, tuning->tolerance);
}

static void try_the_rest_together(struct cf_tuning *tuning) {
  struct cf_candidate *group[CF_MAX_GROUP_SIZE];
  uint32_t count = 0;
  struct cf_candidate *all = tuning->candidates.items;
  for (uint32_t i = 0; i < tuning->candidates.count && count < CF_MAX_GROUP_SIZE; i++) {
    bool joins = may_help_in_group(tuning, &all[i]);
    for (uint32_t k = 0; k < tuning->candidates.count; k++)
      joins &= all[k].outcome != CF_KEPT || !cf_exclude_each_other(&all[i], &all[k]);
    for (uint32_t k = 0; k < count; k++)
      joins &= !cf_exclude_each_other(&all[i], group[k]);
    /* One that `apply` refuses would have the group halved, and the halves gain less. */
    if (joins && all[i].outcome == CF_NOT_TRIED)
      joins = can_go_on(tuning) && has_time_for_trial(tuning) && cf_can_patch(tuning, &all[i]);
    if (joins)
      group[count++] = &all[i];
  }
  try_group(tuning, group, count);
}

/* The timings that chose the changes flatter them, since the lucky ones were kept. */
static void time_afresh(struct cf_tuning *tuning) {
  cf_begin_step("timing the patch afresh");
  struct cf_variant_timing timing;
  cf_prepare_timing(tuning, &timing, &tuning->original, &tuning->best, INFINITY);
  struct cf_measured_gain *gain = &timing.series.gain;
  timing.series.min_pairs = CF_MIN_FINAL_PAIRS;
  gain->speed_allowance = tuning->allowance > 0 ? tuning->allowance : CF_ASSUMED_ALLOWANCE;
  cf_run_timing(&timing);
  if (timing.faulty == &tuning->original) {
    cf_fail_on_original(tuning);
  } else if (timing.faulty) {
    cf_blame_best(tuning);
  } else if (cf_is_bounded(gain->speed) && !cf_speaks_against(gain, tuning->tolerance)) {
    tuning->best.gain = *gain;
    tuning->best.is_timed_afresh = true;
  } else if (cf_is_bounded(gain->speed) && !cf_is_interrupted()) {
    cf_drop_kept_changes(
        tuning, cf_format(tuning->arena, "timed afresh: %s", cf_gain_text(tuning->arena, gain)));
  }
}

static bool prepare(struct cf_tuning *tuning) {
  struct cf_workspace *workspace = &tuning->project.workspace;
  cf_begin_step("copying the project");
  bool is_copied = cf_open_workspace(tuning->arena, workspace);
  if (is_copied && check_original(tuning)) {
    plan_time(tuning);
    return check_setup(tuning) && find_candidates(tuning);
  }
  if (workspace->trouble) {
    cf_say("cachefrag: %s", workspace->trouble);
    tuning->has_failed = true;
  } else if (is_copied) {
    cf_fail_on_original(tuning);
  }
  return false;
}

void cf_tune(struct cf_tuning *tuning) {
  const struct cf_measured_gain none = {.speed = {1, 1, 1}, .memory = {1, 1, 1}};
  tuning->best = tuning->original = (struct cf_checked_variant){.patch = "", .gain = none};
  cf_start_work();
  require_patch_program();
  tuning->limit_seconds = tuning->options.limit_seconds;
  if (tuning->limit_seconds > 0)
    cf_set_time_limit(tuning->limit_seconds);

  if (prepare(tuning)) {
    try_singles(tuning);
    try_the_rest_together(tuning);
    /* On a full disk, this leaves room for the last runs. */
    cf_discard_variant(&tuning->project, &tuning->project.profiled);
    if (*tuning->best.patch && !tuning->has_failed && !cf_must_stop())
      time_afresh(tuning);
  }
  tuning->is_short_of_time |= cf_seconds_left() <= 0;
  cf_close_workspace();
  cf_end_step();
}

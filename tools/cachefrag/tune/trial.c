#include "cachefrag/tune/trial.h"

#include "cachefrag/measure/figures.h"
#include "cachefrag/measure/status.h"
#include "cachefrag/tune/thresholds.h"
#include "cachefrag/tune/timing.h"
#include "support/numbers.h"

/* Each step below returns false once it has set the outcome. */
struct trial {
  struct cf_tuning *tuning;
  struct cf_candidate *const *changes;
  uint32_t count;
  const char *title;
  struct cf_checked_variant changed;
  enum cf_outcome outcome;
  const char *reason;
  struct cf_measured_gain gain;
};

void cf_fail_on_original(struct cf_tuning *tuning) {
  const struct cf_project *project = &tuning->project;
  if (project->run.ending == CF_CUT_SHORT)
    return;
  tuning->has_failed = true;
  if (project->run.ending == CF_SUCCEEDED) {
    cf_say("cachefrag: the output of `%s` varies from run to run, so a change cannot be checked by "
           "it; make it repeatable, or give --ignore-output and --test",
           project->run_text);
    return;
  }
  cf_show_failure(project->run_text, &project->run);
  cf_say("cachefrag: that is with no change made, in a copy of the working directory");
}

/* If it does not, no change is to blame, and the work has failed. */
static bool original_still_runs(struct cf_tuning *tuning) {
  if (cf_run_checked(tuning, &tuning->original))
    return true;
  cf_fail_on_original(tuning);
  return false;
}

static void replace_best(struct cf_tuning *tuning, struct cf_checked_variant best) {
  if (*tuning->best.patch)
    cf_discard_variant(&tuning->project, &tuning->best.variant);
  tuning->best = best;
}

void cf_drop_kept_changes(struct cf_tuning *tuning, const char *reason) {
  cf_say("cachefrag: dropping the changes that were kept: %s", reason);
  for (uint32_t i = 0; i < tuning->candidates.count; i++) {
    struct cf_candidate *change = &tuning->candidates.items[i];
    if (change->outcome == CF_KEPT) {
      change->outcome = CF_NOT_CONFIRMED;
      change->reason = reason;
    }
  }
  replace_best(tuning, tuning->original);
}

void cf_blame_best(struct cf_tuning *tuning) {
  const struct cf_project *project = &tuning->project;
  if (!*tuning->best.patch) {
    cf_fail_on_original(tuning);
    return;
  }
  if (project->run.ending != CF_SUCCEEDED)
    cf_show_failure(project->run_text, &project->run);
  cf_drop_kept_changes(tuning, "a later run failed or printed something else");
  original_still_runs(tuning);
}

static bool end_with(struct trial *trial, enum cf_outcome outcome, const char *reason) {
  trial->outcome = outcome;
  trial->reason = reason;
  return false;
}

static bool end_with_failure(struct trial *trial, enum cf_outcome outcome, const char *reason) {
  const struct cf_project *project = &trial->tuning->project;
  if (project->run.ending == CF_CUT_SHORT)
    return end_with(trial, CF_NOT_TRIED, NULL);
  cf_show_failure(project->run_text, &project->run);
  return end_with(trial, outcome, reason);
}

static bool is_replaced(const struct trial *trial, const struct cf_candidate *kept) {
  for (uint32_t i = 0; i < trial->count; i++)
    if (cf_exclude_each_other(kept, trial->changes[i]))
      return true;
  return false;
}

static bool run_apply(struct trial *trial) {
  struct cf_tuning *tuning = trial->tuning;
  struct cf_candidate **all = NULL;
  uint32_t count = 0;
  for (uint32_t i = 0; i < tuning->candidates.count; i++) {
    struct cf_candidate *kept = &tuning->candidates.items[i];
    if (kept->outcome == CF_KEPT && !is_replaced(trial, kept))
      CF_APPEND(tuning->arena, all, count, kept);
  }
  for (uint32_t i = 0; i < trial->count; i++)
    CF_APPEND(tuning->arena, all, count, trial->changes[i]);
  return cf_make_patch(&tuning->project, all, count, &trial->changed.patch,
                       &trial->changed.remarks);
}

/* `apply` says "refused ... struct NAME (PLACE): REASON". */
static const char *refusal_in(struct cf_arena *arena, const char *remarks) {
  const char *line = strstr(remarks, "cachefrag: refused ");
  const char *place_end = line ? strstr(line, "): ") : NULL;
  if (!place_end)
    return "refused by apply";
  const char *reason = place_end + strlen("): ");
  return cf_format(arena, "refused by apply: %.*s", (int)strcspn(reason, "\n"), reason);
}

static bool end_without_patch(struct trial *trial, enum cf_outcome outcome, const char *reason) {
  if (*trial->changed.remarks) {
    cf_say("cachefrag: %s: `cachefrag apply` says:", trial->title);
    cf_show_last_words(&trial->tuning->project.run);
  }
  return end_with(trial, outcome, reason);
}

static bool make_patch(struct trial *trial) {
  struct cf_tuning *tuning = trial->tuning;
  cf_begin_step("%s: making the patch", trial->title);
  bool is_made = run_apply(trial);
  const char *patch = trial->changed.patch;
  if (tuning->project.run.ending == CF_CUT_SHORT)
    return end_with(trial, CF_NOT_TRIED, NULL);
  if (!is_made)
    return end_without_patch(trial, CF_REFUSED, refusal_in(tuning->arena, trial->changed.remarks));
  /* Such a patch is wrong for code that this build leaves out, which no test here would show. */
  if (strstr(trial->changed.remarks, "cachefrag: edit by hand: "))
    return end_without_patch(trial, CF_REFUSED, "needs an edit by hand");
  /* The patch might fit the copy all the same, and yet no build would read what it changes. */
  if (strstr(trial->changed.remarks, "cachefrag: apply the diff in "))
    return end_without_patch(trial, CF_REFUSED, "edits a file outside the project's copy");
  if (!*patch)
    return end_without_patch(trial, CF_NO_EDIT, "apply has no edit for it");
  if (strcmp(patch, tuning->best.patch) == 0)
    return end_with(trial, CF_NO_EDIT, "no further edit");
  for (uint32_t i = 0; i < tuning->tried_patch_count; i++)
    if (strcmp(patch, tuning->tried_patches[i].text) == 0)
      return end_with(trial, CF_NO_EDIT,
                      cf_format(tuning->arena, "same edit as %s", tuning->tried_patches[i].title));
  return true;
}

static bool end_with_wrong_run(struct trial *trial) {
  if (trial->tuning->project.run.ending == CF_SUCCEEDED)
    end_with(trial, CF_CHANGES_OUTPUT, "changes the output");
  else
    end_with_failure(trial, CF_BREAKS_RUN, "breaks the run");
  if (trial->outcome != CF_NOT_TRIED && !original_still_runs(trial->tuning))
    end_with(trial, CF_NOT_TRIED, NULL);
  return false;
}

static bool build_and_check(struct trial *trial) {
  struct cf_tuning *tuning = trial->tuning;
  struct cf_project *project = &tuning->project;
  struct cf_variant *variant = &trial->changed.variant;
  /* The halves of a group are tried for their own outcomes, even if one makes all its edits. */
  if (trial->count == 1)
    CF_APPEND(tuning->arena, tuning->tried_patches, tuning->tried_patch_count,
              (struct cf_tried_patch){trial->changed.patch, trial->title});
  cf_begin_step("%s: building", trial->title);
  if (!cf_new_variant(project, variant, trial->changed.patch, NULL))
    return end_with_failure(trial, CF_REFUSED, "its patch does not fit the sources");
  if (!cf_take_step(project, variant, CF_BUILD_STEP))
    return end_with_failure(trial, CF_BREAKS_BUILD, "breaks the build");
  if (!cf_run_checked(tuning, &trial->changed))
    return end_with_wrong_run(trial);
  if (!project->commands[CF_TEST_STEP])
    return true;
  cf_begin_step("%s: testing", trial->title);
  return cf_take_step(project, variant, CF_TEST_STEP) ||
         end_with_failure(trial, CF_BREAKS_TESTS, "breaks the tests");
}

/* The allowance costs builds, so it is measured only once a decision hangs on it. */
static bool time_beyond_placement(struct trial *trial, struct cf_variant_timing *timing) {
  struct cf_tuning *tuning = trial->tuning;
  struct cf_measured_gain *gain = &timing->series.gain;
  cf_begin_step("%s: timing", trial->title);
  if (!cf_run_timing(timing))
    return false;
  if (tuning->allowance > 0 || cf_decide(gain, tuning->tolerance) != CF_KEEP ||
      !cf_placement_could_explain(gain))
    return true;
  double start_seconds = cf_elapsed_seconds();
  tuning->allowance = cf_measure_allowance(tuning, CF_MAX(gain->pair_count, CF_WANTED_TRIAL_PAIRS));
  gain->speed_allowance = tuning->allowance;
  timing->end_seconds += cf_elapsed_seconds() - start_seconds;
  cf_begin_step("%s: timing, with %.1f%% allowed for moved code", trial->title,
                100 * tuning->allowance);
  return cf_run_timing(timing);
}

static void time_against_best(struct trial *trial, double seconds) {
  struct cf_tuning *tuning = trial->tuning;
  struct cf_variant_timing timing;
  cf_prepare_timing(tuning, &timing, &tuning->best, &trial->changed, seconds);
  timing.series.max_pairs = CF_MIN(timing.series.max_pairs, CF_MAX_TRIAL_PAIRS);
  if (time_beyond_placement(trial, &timing)) {
    trial->gain = timing.series.gain;
    trial->outcome = cf_decide(&trial->gain, tuning->tolerance) == CF_KEEP ? CF_KEPT : CF_NO_GAIN;
  } else if (timing.faulty == &trial->changed) {
    end_with_wrong_run(trial);
  } else if (timing.faulty) {
    cf_blame_best(tuning);
  }
}

static void keep(struct trial *trial) {
  struct cf_tuning *tuning = trial->tuning;
  for (uint32_t i = 0; i < tuning->candidates.count; i++) {
    struct cf_candidate *kept = &tuning->candidates.items[i];
    if (kept->outcome == CF_KEPT && is_replaced(trial, kept)) {
      kept->outcome = CF_REPLACED;
      kept->reason = cf_format(tuning->arena, "gave way to %s", trial->title);
    }
  }
  trial->changed.gain = cf_gain_of_both(&tuning->best.gain, &trial->gain);
  replace_best(tuning, trial->changed);
}

/* A change that was timed alone keeps its own figures, unless its group is kept. */
static void record_outcome(const struct trial *trial) {
  cf_say("cachefrag: %s: %s%s", trial->title, trial->outcome == CF_KEPT ? "kept: " : "",
         trial->reason ? trial->reason : cf_gain_text(trial->tuning->arena, &trial->gain));
  for (uint32_t i = 0; i < trial->count; i++) {
    struct cf_candidate *change = trial->changes[i];
    if (change->outcome == CF_NO_GAIN && trial->outcome != CF_KEPT)
      continue;
    change->outcome = trial->outcome;
    change->reason = trial->reason;
    change->gain = trial->gain;
    change->group_size = trial->count;
  }
}

bool cf_can_patch(struct cf_tuning *tuning, struct cf_candidate *change) {
  struct trial trial = {.tuning = tuning, .changes = &change, .count = 1, .title = change->title};
  bool has_patch = make_patch(&trial);
  if (trial.outcome != CF_NOT_TRIED)
    record_outcome(&trial);
  return has_patch;
}

enum cf_outcome cf_try_changes(struct cf_tuning *tuning, struct cf_candidate *const *changes,
                               uint32_t count, double timing_seconds) {
  struct trial trial = {.tuning = tuning, .changes = changes, .count = count};
  trial.title = count == 1
                    ? changes[0]->title
                    : cf_format(tuning->arena, "%s and %u more", changes[0]->title, count - 1);
  double start_seconds = cf_elapsed_seconds();
  if (make_patch(&trial) && build_and_check(&trial)) {
    tuning->setup_seconds = cf_elapsed_seconds() - start_seconds;
    time_against_best(&trial, timing_seconds);
  }
  if (trial.outcome == CF_KEPT)
    keep(&trial);
  else
    cf_discard_variant(&tuning->project, &trial.changed.variant);
  if (trial.outcome != CF_NOT_TRIED)
    record_outcome(&trial);
  return trial.outcome;
}

/* Tries changes on top of those that were kept, and keeps them too if they help. */
#ifndef CF_TUNE_TRIAL_H
#define CF_TUNE_TRIAL_H

#include "cachefrag/tune/state.h"

/* Patches, builds, runs and tests, and then times for about `timing_seconds`. Gives each change
 * the outcome, and returns it. That is CF_NOT_TRIED where the work was cut short; the changes then
 * keep their old ones. */
enum cf_outcome cf_try_changes(struct cf_tuning *tuning, struct cf_candidate *const *changes,
                               uint32_t count, double timing_seconds);

/* Only makes the patch. A change that has none, or none of its own, is given its outcome. */
bool cf_can_patch(struct cf_tuning *tuning, struct cf_candidate *change);

/* For a run of the best variant that has just gone wrong, after all its earlier ones passed. */
void cf_blame_best(struct cf_tuning *tuning);

/* Says why the project's latest command means that nothing can be proved. */
void cf_fail_on_original(struct cf_tuning *tuning);

/* Goes back to the original. */
void cf_drop_kept_changes(struct cf_tuning *tuning, const char *reason);

#endif

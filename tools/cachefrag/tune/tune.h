/* From a project to a patch that is proved to help. The user's commands go in; out come the patch,
 * its measured gain, and what became of each change.
 *
 *   1. The project is copied (copies/), built, run and tested (project.h).
 *   2. It is built again through stand-ins for its compilers, and profiled.
 *   3. The report's findings are ranked (candidates.h).
 *   4. Each is tried on top of those kept so far (trial.h, timing.h). The small ones are then tried
 *      together, and a group that breaks is halved.
 *   5. The best variant is timed afresh against the original, and printed (summary.h). */
#ifndef CF_TUNE_TUNE_H
#define CF_TUNE_TUNE_H

#include "cachefrag/tune/state.h"

/* Works until it is done, has failed or must stop, and leaves no copy behind. */
void cf_tune(struct cf_tuning *tuning);

#endif

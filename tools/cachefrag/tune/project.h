/* What can be done with the user's project: build a variant of it, run and test that, profile it,
 * and have `apply` write a patch. Each function that returns false leaves the cause in `run`. */
#ifndef CF_TUNE_PROJECT_H
#define CF_TUNE_PROJECT_H

#include "cachefrag/copies/workspace.h"
#include "cachefrag/measure/run.h"
#include "cachefrag/tune/candidates.h"

enum cf_step { CF_BUILD_STEP, CF_RUN_STEP, CF_TEST_STEP, CF_STEP_COUNT };

/* One copy of the project, and the user's commands as they apply to it. */
struct cf_variant {
  cf_tree tree;
  struct cf_command commands[CF_STEP_COUNT];
};

struct cf_project {
  const char *commands[CF_STEP_COUNT]; /* as the user gave them; that of the tests may be null */
  const char *suppressions_path;       /* absolute, or null */
  struct cf_workspace workspace;
  struct cf_variant profiled;
  double max_seconds[CF_STEP_COUNT];
  /* The latest command. It is cut short too where the workspace is in trouble. */
  struct cf_run run;
  const char *run_text;
};

/* A variant, not yet built, with a patch or with more flags for the compiler. Both may be null. */
bool cf_new_variant(struct cf_project *project, struct cf_variant *variant, const char *patch,
                    const char *flags);

void cf_discard_variant(struct cf_project *project, struct cf_variant *variant);

bool cf_take_step(struct cf_project *project, const struct cf_variant *variant, enum cf_step step);

/* Builds and runs `project->profiled`. */
bool cf_profile_project(struct cf_project *project);

/* Whether that run saved a profile. */
bool cf_has_profile(const struct cf_project *project);

bool cf_find_candidates(struct cf_project *project, double peak_bytes, struct cf_candidates *list);

/* The patch for exactly these changes, and what `apply` said of it. */
bool cf_make_patch(struct cf_project *project, struct cf_candidate *const *changes, uint32_t count,
                   const char **patch, const char **remarks);

#endif

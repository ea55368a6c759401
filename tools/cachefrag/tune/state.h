/* What is known so far. At any moment, `best` is a variant that passed every check, so the work can
 * end there. */
#ifndef CF_TUNE_STATE_H
#define CF_TUNE_STATE_H

#include "cachefrag/measure/timing_options.h"
#include "cachefrag/tune/project.h"

/* A variant that was built, run and tested. */
struct cf_checked_variant {
  struct cf_variant variant;
  const char *patch;            /* empty for the original */
  const char *remarks;          /* what `apply` said of the patch */
  struct cf_measured_gain gain; /* over the original */
  bool is_timed_afresh;         /* or else the gain is from the timings by which it was chosen */
  bool has_other_output;        /* only where output is ignored */
};

struct cf_tried_patch {
  const char *text, *title;
};

struct cf_tuning {
  /* Set by the caller, with the project's commands and suppressions. */
  struct cf_arena *arena;
  struct cf_timing_options options;
  struct cf_tolerance tolerance;
  struct cf_project project;

  /* Of the original. */
  uint64_t checksum;
  bool has_output;
  double step_seconds[CF_STEP_COUNT];
  double peak_bytes;

  struct cf_checked_variant original, best;
  struct cf_candidates candidates;
  struct cf_tried_patch *tried_patches;
  uint32_t tried_patch_count;

  double limit_seconds;
  double setup_seconds; /* that a trial takes before it is timed */
  double allowance;     /* for where code lies; 0 until it is needed */
  bool is_short_of_time;
  bool has_failed; /* the original did, which was said */
};

#endif

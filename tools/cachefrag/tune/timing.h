/* Runs and times variants, and checks the output of every run. */
#ifndef CF_TUNE_TIMING_H
#define CF_TUNE_TIMING_H

#include "cachefrag/tune/state.h"

struct cf_variant_timing {
  struct cf_tuning *tuning;
  struct cf_checked_variant *sides[CF_SIDE_COUNT];
  double end_seconds; /* after the first look, no pair starts later */
  struct cf_series series;
  struct cf_checked_variant *faulty; /* the side whose run failed or printed something else */
  bool is_cut_short;
};

/* Runs the variant once. Returns false if that failed, was cut short or printed something else. */
bool cf_run_checked(struct cf_tuning *tuning, struct cf_checked_variant *checked);

/* A series that goes on until it is known whether to keep the new side, for about `seconds`. */
void cf_prepare_timing(struct cf_tuning *tuning, struct cf_variant_timing *timing,
                       struct cf_checked_variant *old_side, struct cf_checked_variant *new_side,
                       double seconds);

/* Returns whether it came to its end, with no run at fault or cut short. */
bool cf_run_timing(struct cf_variant_timing *timing);

/* The time that is left after what is set aside for the last timing. */
double cf_spare_seconds(const struct cf_tuning *tuning);

/* What it takes to set up a variant and time it. */
double cf_trial_seconds(const struct cf_tuning *tuning, uint32_t pairs);

/* Builds the original again with its functions at other addresses, times that, and returns the
 * allowance for where code lies. */
double cf_measure_allowance(struct cf_tuning *tuning, uint32_t pairs);

#endif

/* The options that `compare` and `tune` both have. */
#ifndef CF_MEASURE_TIMING_OPTIONS_H
#define CF_MEASURE_TIMING_OPTIONS_H

#include "cachefrag/measure/run.h"
#include "cachefrag/statistics/pairs.h"
#include "common/options.h"

enum cf_timing_option {
  CF_OPTION_FORMAT = CF_OPTION_FIRST_FREE,
  CF_OPTION_TIME_LIMIT,
  CF_OPTION_IGNORE_OUTPUT,
  CF_OPTION_CLOCK,
  CF_OPTION_MAX_PAIRS,
  CF_OPTION_AFTER_TIMING
};

/* clang-format off */
#define CF_TIMING_OPTIONS                                           \
  {"format", required_argument, NULL, CF_OPTION_FORMAT},            \
  {"time-limit", required_argument, NULL, CF_OPTION_TIME_LIMIT},    \
  {"ignore-output", no_argument, NULL, CF_OPTION_IGNORE_OUTPUT},    \
  {"clock", required_argument, NULL, CF_OPTION_CLOCK},              \
  {"max-pairs", required_argument, NULL, CF_OPTION_MAX_PAIRS}

#define CF_TIMING_OPTIONS_HELP                                                          \
  "  --ignore-output       accept different output, for a program that prints timings\n" \
  "  --clock=CLOCK         judge by wall (default) or cpu time\n"                        \
  "  --max-pairs=N         time at most N pairs of runs for a verdict (1 to 400)\n"      \
  "  --format=FORMAT       text (default) or json\n"
/* clang-format on */

/* All zeros is the default. */
struct cf_timing_options {
  bool prints_json;
  bool ignores_output;
  enum cf_run_cost clock;
  uint32_t max_pairs;
  double limit_seconds;
};

/* Takes the value of any option of enum cf_timing_option. */
void cf_take_timing_option(struct cf_timing_options *options, int option);

/* The current option's value, which may have a fraction. `unit` is for the error. */
double cf_option_real(const char *name, const char *unit, double least, double most);

/* Sets up a series under these options, with a fresh seed. */
void cf_start_series(struct cf_series *series, const struct cf_timing_options *options,
                     cf_side_runner *run, void *context);

struct cf_sample cf_sample_of(const struct cf_run *run, const struct cf_timing_options *options);

#endif

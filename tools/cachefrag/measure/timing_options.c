#include "cachefrag/measure/timing_options.h"

#include "common/failure.h"

#include <stdlib.h>
#include <time.h>

double cf_option_real(const char *name, const char *unit, double least, double most) {
  char *end = NULL;
  double value = strtod(optarg, &end);
  bool is_in_range = value >= least && value <= most;
  if (end == optarg || *end || !is_in_range)
    cf_fail("--%s takes %s from %g to %g, not '%s'", name, unit, least, most, optarg);
  return value;
}

void cf_take_timing_option(struct cf_timing_options *options, int option) {
  switch (option) {
  case CF_OPTION_FORMAT:
    options->prints_json = cf_option_choice("format", "text|json");
    break;
  case CF_OPTION_TIME_LIMIT:
    options->limit_seconds = 60 * cf_option_real("time-limit", "minutes", 0.001, 100000);
    break;
  case CF_OPTION_IGNORE_OUTPUT:
    options->ignores_output = true;
    break;
  case CF_OPTION_CLOCK:
    options->clock = cf_option_choice("clock", "wall|cpu") ? CF_CPU_SECONDS : CF_WALL_SECONDS;
    break;
  default:
    options->max_pairs = cf_option_number("max-pairs", 1, CF_MAX_PAIRS);
  }
}

void cf_start_series(struct cf_series *series, const struct cf_timing_options *options,
                     cf_side_runner *run, void *context) {
  struct timespec now;
  (void)clock_gettime(CLOCK_REALTIME, &now);
  *series = (struct cf_series){.run = run,
                               .context = context,
                               .random_state = (uint64_t)now.tv_sec << 32 | (uint64_t)now.tv_nsec,
                               .max_pairs = options->max_pairs ? options->max_pairs : CF_MAX_PAIRS,
                               .gain.speed_allowance = CF_LEAST_ALLOWANCE};
}

struct cf_sample cf_sample_of(const struct cf_run *run, const struct cf_timing_options *options) {
  return (struct cf_sample){run->exit.costs[options->clock], run->exit.costs[CF_PEAK_BYTES]};
}

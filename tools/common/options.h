/* Command lines: reading them, and the options that several commands have. */
#ifndef CF_TOOLS_COMMON_OPTIONS_H
#define CF_TOOLS_COMMON_OPTIONS_H

#include "analysis/analysis.h"
#include "report/report.h"
#include "support/option_values.h"

#include <getopt.h>

/* getopt_long, which fails on a bad option and answers 'h' by printing `help` and exiting.
 * `letters` starts with a colon. */
int cf_next_option(int argc, char **argv, const char *letters, const struct option *options,
                   const char *help);

/* The current option's value: a whole number, perhaps with K or M for binary multiples. */
uint32_t cf_option_number(const char *name, uint32_t least, uint32_t most);

/* The current option's value, as an index of `choices`, which are separated by "|". */
uint32_t cf_option_choice(const char *name, const char *choices);

enum cf_shared_option {
  CF_OPTION_LINE_SIZE = 256,
  CF_OPTION_CACHE_SIZE,
  CF_OPTION_CACHE_WAYS,
  CF_OPTION_STRUCT,
  CF_OPTION_SUPPRESSIONS,
  CF_OPTION_EFFORT,
  CF_OPTION_COLOR,
  CF_OPTION_FIRST_FREE
};

/* Rows for a command's table of options, and lines for its help. */
/* clang-format off */
#define CF_CACHE_OPTIONS                                             \
  {"line-size", required_argument, NULL, CF_OPTION_LINE_SIZE},       \
  {"cache-size", required_argument, NULL, CF_OPTION_CACHE_SIZE},     \
  {"cache-ways", required_argument, NULL, CF_OPTION_CACHE_WAYS}
#define CF_ADVICE_OPTIONS                                            \
  {"struct", required_argument, NULL, CF_OPTION_STRUCT},             \
  {"suppressions", required_argument, NULL, CF_OPTION_SUPPRESSIONS}, \
  {"effort", required_argument, NULL, CF_OPTION_EFFORT}
#define CF_COLOR_OPTION {"color", required_argument, NULL, CF_OPTION_COLOR}
#define CF_HELP_OPTION {"help", no_argument, NULL, 'h'}

#define CF_CACHE_OPTIONS_HELP                                               \
  "  --line-size=BYTES     analyse for another cache line (16 to 256)\n"    \
  "  --cache-size=BYTES    analyse for another L1 data cache (1K to 64M)\n" \
  "  --cache-ways=N        analyse for another associativity (1 to 64)\n"
#define CF_EFFORT_OPTION_HELP \
  "  --effort=N            search N times as long for better orders (1 to 1000)\n"
#define CF_COLOR_OPTION_HELP "  --color=WHEN          auto (default), always or never\n"
#define CF_HELP_OPTION_HELP "  -h, --help            print this help\n"
/* clang-format on */

struct cf_shared_options {
  struct cf_analysis_options analysis;
  struct cf_report_options report;
  enum cf_color color;
};

/* Takes the value of any option of enum cf_shared_option. */
void cf_take_shared_option(struct cf_arena *arena, struct cf_shared_options *options, int option);

#endif

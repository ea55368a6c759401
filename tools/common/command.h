/* What the subcommands share. Each gets its own name as argv[0] and returns the exit status. */
#ifndef CF_TOOLS_COMMAND_H
#define CF_TOOLS_COMMAND_H

#include "analysis/analysis.h"

#include <getopt.h>

enum cf_exit_status { CF_EXIT_DONE, CF_EXIT_GATE_FAILED, CF_EXIT_BAD_INPUT };

int cf_report_command(struct cf_arena *arena, int argc, char **argv);
int cf_merge_command(struct cf_arena *arena, int argc, char **argv);
int cf_diff_command(struct cf_arena *arena, int argc, char **argv);
int cf_apply_command(struct cf_arena *arena, int argc, char **argv);
int cf_env_command(struct cf_arena *arena, int argc, char **argv);

/* Prints one harmless line on standard error and exits with CF_EXIT_BAD_INPUT. */
__attribute__((format(printf, 1, 2))) _Noreturn void cf_fail(const char *format, ...);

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
  CF_OPTION_COLOR,
  CF_OPTION_FIRST_FREE
};

/* clang-format off */
#define CF_SHARED_OPTIONS                                        \
  {"line-size", required_argument, NULL, CF_OPTION_LINE_SIZE},   \
  {"cache-size", required_argument, NULL, CF_OPTION_CACHE_SIZE}, \
  {"cache-ways", required_argument, NULL, CF_OPTION_CACHE_WAYS}, \
  {"color", required_argument, NULL, CF_OPTION_COLOR},           \
  {"help", no_argument, NULL, 'h'}
/* clang-format on */

#define CF_SHARED_OPTIONS_HELP                                                                     \
  "  --line-size=BYTES     analyse for another cache line (16 to 256)\n"                           \
  "  --cache-size=BYTES    analyse for another L1 data cache (1K to 64M)\n"                        \
  "  --cache-ways=N        analyse for another associativity (1 to 64)\n"                          \
  "  --color=WHEN          auto (default), always or never\n"                                      \
  "  -h, --help            print this help\n"

enum cf_color_choice { CF_COLOR_ON_TERMINAL, CF_COLOR_ON, CF_COLOR_OFF };

struct cf_shared_options {
  struct cf_analysis_options analysis;
  enum cf_color_choice color;
};

void cf_take_shared_option(struct cf_shared_options *options, int option);

/* `output_path` is null for standard output. */
bool cf_wants_color(const struct cf_shared_options *options, const char *output_path);

/* Progress shows on a terminal, once the work has taken a moment, and is wiped at its end. */
struct cf_reading_progress cf_start_progress(const char *activity);
void cf_end_progress(void);

/* Fails on a profile that cannot be used. */
struct cf_analysis *cf_analyse_files(struct cf_arena *arena, char **paths, size_t path_count,
                                     struct cf_analysis_options options);

#endif

/* Runs one of the user's commands to its end. Its output needs no room on a disk. */
#ifndef CF_MEASURE_RUN_H
#define CF_MEASURE_RUN_H

#include "cachefrag/measure/supervisor.h"
#include "support/text.h"

#include <stdbool.h>

enum { CF_LAST_WORDS_BYTES = 8192 };

enum cf_ending {
  CF_SUCCEEDED,
  CF_FAILED,
  CF_HUNG,     /* it took longer than it was given */
  CF_CUT_SHORT /* by Ctrl-C or the time limit, which says nothing of the command */
};

struct cf_run {
  enum cf_ending ending;
  struct cf_exit exit;
  uint64_t checksum;                    /* FNV-1a of the standard output */
  char last_words[CF_LAST_WORDS_BYTES]; /* the end of both outputs */
  bool has_earlier_words;
  bool has_output; /* on the standard output */
};

/* All that a command printed. */
struct cf_capture {
  struct cf_text output, errors;
};

/* `max_seconds` may be infinite. If there is a `capture`, the standard output is not among the last
 * words. */
void cf_run_command(const struct cf_command *command, double max_seconds,
                    struct cf_capture *capture, struct cf_run *run);

/* Such as "ended with status 2". */
const char *cf_ending_text(struct cf_arena *arena, const struct cf_run *run);

/* Prints the last lines of its output, indented, to standard error. */
void cf_show_last_words(const struct cf_run *run);

/* Prints the command, how it ended, and those lines. */
void cf_show_failure(const char *command, const struct cf_run *run);

#endif

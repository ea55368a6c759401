/* CACHEFRAG_OPTIONS. One table gives each option's name, type, default and help. Nothing here
 * touches the host, so the tests and the fuzzer link it too. */
#ifndef CF_COLLECT_SYSTEM_OPTIONS_H
#define CF_COLLECT_SYSTEM_OPTIONS_H

#include "support/option_values.h"
#include "support/text.h"

#include <stdbool.h>
#include <stdint.h>

enum { CF_PATH_BYTES = 4096 };

/* An empty string or a 0 leaves an option unset, unless its help says otherwise. */
struct cf_options {
  char profile[CF_PATH_BYTES];
  char log_path[CF_PATH_BYTES];
  char suppressions[CF_PATH_BYTES];
  char strip_path_prefix[CF_PATH_BYTES];
  bool help, report, exitcode_all, timing;
  enum cf_color color;
  uint32_t verbosity, exitcode, top, child_report_ms;
  uint32_t line_size, cache_size, cache_ways, l2_size, l3_size;
  uint32_t sampling_rate; /* percent of the usual rate */
  uint32_t precision;     /* multiplies that rate, and the bursts that are kept */
};

/* Told of each option that is ignored. `word` is the option as written, and has no NUL. */
typedef void cf_option_complaint(void *context, const char *word, size_t word_bytes,
                                 const char *problem);

void cf_options_set_defaults(struct cf_options *options);

/* Applies each good `name=value` of the text, from left to right. */
void cf_options_parse(struct cf_options *options, const char *text, cf_option_complaint *complain,
                      void *context);

/* Appends what help=1 prints. */
void cf_options_describe(struct cf_text *text);

#endif

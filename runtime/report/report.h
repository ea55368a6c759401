/* What every format shows: an analysis after suppressions, selection and ranking. Nothing here
 * calls malloc or uses a stdio stream, so it can run inside a host. */
#ifndef CF_REPORT_REPORT_H
#define CF_REPORT_REPORT_H

#include "analysis/analysis.h"
#include "report/suppressions.h"
#include "support/text.h"

enum cf_ranking { CF_RANK_MISSES, CF_RANK_COUNT, CF_RANK_SCORE };

/* All zeros gives the default report. */
struct cf_report_options {
  const struct cf_suppressions *suppressions;
  /* Keeps only the structs that match a NAME_GLOB or FILE_GLOB:NAME_GLOB, and shows them in full. */
  const char *const *patterns;
  size_t pattern_count;
  enum cf_ranking ranking;
  uint32_t max_structs; /* that the text describes; 0 means as many as fit two screens */
  const char *strip_path_prefix;
  uint32_t pid; /* opens the text as ==PID==, unless it is 0 */
  bool color;
};

struct cf_report {
  /* Holds only the selected structs, ranked, without their suppressed findings. */
  struct cf_analysis analysis;
  struct cf_report_options options;
  uint32_t finding_count; /* of every kind, loose ones included */
  uint32_t suppressed_count;
};

struct cf_report *cf_report_make(struct cf_arena *arena, const struct cf_analysis *analysis,
                                 const struct cf_report_options *options);

/* Appends the text report, which ends with the SUMMARY line. */
void cf_report_text(struct cf_text *out, const struct cf_report *report);

/* The part of `path` after the options' strip_path_prefix, or all of it. */
const char *cf_report_path(const struct cf_report *report, const char *path);

/* "hot-cold", "split" or "false-sharing". */
const char *cf_finding_kind_name(enum cf_finding_kind kind);

#endif

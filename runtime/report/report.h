/* From an analysis to what a user reads. This file selects and ranks the structs and leaves out the
 * suppressed findings, for every format. The rest of the folder writes the text format:
 *
 *   matching/                   how users name structs and accepted findings
 *   stacks/                     function names and lines for the stacks that will be shown
 *   printer.h                   colours, numbers and wrapped lines
 *   field_table.h, *_text.h     one part of the text each; report_text.h is the whole
 *
 * Nothing here calls malloc or uses a stdio stream, so it can run inside the profiled program. */
#ifndef CF_REPORT_REPORT_H
#define CF_REPORT_REPORT_H

#include "analysis/result/result.h"
#include "report/matching/suppressions.h"
#include "report/stacks/symbolizer.h"
#include "support/text.h"

/* A smaller share of the run's time is within the noise of its measurement. */
#define CF_NOTABLE_TIME_SHARE 0.01

/* Where time was not measured, a report ranks by misses instead. */
enum cf_ranking { CF_RANK_TIME, CF_RANK_MISSES, CF_RANK_COUNT, CF_RANK_SCORE, CF_RANK_MEMORY };

/* All zeros gives the default report. */
struct cf_report_options {
  const struct cf_suppressions *suppressions;
  /* Keeps only the structs that match a NAME_GLOB or FILE_GLOB:NAME_GLOB, and shows them in full.
   */
  const char *const *patterns;
  size_t pattern_count;
  enum cf_ranking ranking;
  uint32_t max_structs; /* that the text describes; 0 means as many as fit two screens */
  const char *strip_path_prefix;
  struct cf_symbolizer *symbolizer; /* from cf_prepare_names */
  uint32_t pid;                     /* opens the text as ==PID==, unless it is 0 */
  /* The profiles' files, as the user spelt them. None for a pipe, or if the process saves none. */
  const char *const *profile_paths;
  size_t profile_count;
  bool color;
};

struct cf_report {
  /* Holds only the selected structs, ranked, without their suppressed findings. */
  struct cf_analysis analysis;
  struct cf_report_options options;
  uint32_t finding_count; /* of every kind, those outside structs included */
  uint32_t failing_count; /* those of them that fail a run by default */
  uint32_t suppressed_count;
  struct cf_map suppressed_structs; /* the set of their ids */
};

struct cf_report *cf_report_make(struct cf_arena *arena, const struct cf_analysis *analysis,
                                 const struct cf_report_options *options);

static inline bool cf_shows_time(const struct cf_report *report) {
  return report->analysis.timing == CF_TIMING_MEASURED;
}

static inline bool cf_is_waited_for(const struct cf_report *report,
                                    const struct cf_struct_analysis *entry) {
  return cf_shows_time(report) && entry->waits.share >= CF_NOTABLE_TIME_SHARE;
}

/* The part of `path` after the options' strip_path_prefix, or all of it. */
const char *cf_report_path(const struct cf_report *report, const char *path);

/* The profiles as words of a command, or "PROFILE" where their names are unknown or unwieldy. */
const char *cf_profile_words(struct cf_arena *arena, const struct cf_report *report);

/* "struct", "union" or "class". */
const char *cf_struct_keyword(const struct cf_struct *record);

struct cf_field_range {
  uint32_t first, end;
};

struct cf_field_range cf_fields_of_members(const struct cf_struct *record, uint32_t first_member,
                                           uint32_t last_member);

/* The indices of the fields that the pin holds. */
uint32_t *cf_pinned_fields(struct cf_arena *arena, const struct cf_struct *record,
                           const struct cf_pin *pin, uint32_t *count);

/* The struct's edit limits that its suggestion breaks, and so what `cachefrag apply` cannot do. */
const struct cf_pin *cf_broken_edit_limits(struct cf_arena *arena,
                                           const struct cf_struct_analysis *entry, uint32_t *count);

#endif

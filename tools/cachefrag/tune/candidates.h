/* The changes that are worth trying, from a report's JSON, and what became of each. */
#ifndef CF_TUNE_CANDIDATES_H
#define CF_TUNE_CANDIDATES_H

#include "cachefrag/statistics/verdict.h"

#include <jansson.h>

enum cf_outcome {
  CF_NOT_TRIED,
  CF_KEPT,
  CF_NO_GAIN,
  CF_REPLACED,      /* kept until a change that excludes it did better */
  CF_NOT_CONFIRMED, /* kept until the patch failed a later run or the last timing */
  CF_NO_EDIT,       /* `apply` makes none, or one that was already tried */
  CF_REFUSED,
  CF_BREAKS_BUILD,
  CF_BREAKS_RUN,
  CF_CHANGES_OUTPUT,
  CF_BREAKS_TESTS
};
/* From this one on, a single change of a group may be the cause. */
#define CF_FIRST_FAULT CF_REFUSED

struct cf_candidate {
  const char *kind;                 /* of the finding */
  const char *name;                 /* of the struct */
  const char *pattern;              /* by which `apply` knows the struct from all others */
  const char *title;                /* such as "pool struct link" */
  double time_saving, bytes_saving; /* as predicted, or NaN */
  double promise;                   /* for ranking */
  bool is_slight;                   /* if the predictions hold, no timing can show it alone */

  enum cf_outcome outcome;
  const char *reason; /* in words, where the outcome is not a matter of timing; else null */
  struct cf_measured_gain
      gain;            /* over the changes that were kept before it; no pairs if not timed */
  uint32_t group_size; /* how many changes that gain is for */
};

struct cf_candidates {
  struct cf_candidate *items;
  uint32_t count;
  /* For a user who gets no patch: a line for each of the costliest structs that offer no change. */
  const char **left_alone;
  uint32_t left_alone_count;
  bool do_pins_cost; /* whether pins forbid a better layout of one of those */
};

/* The most promising first, with the kinds mixed. `peak_bytes` is the plain program's. */
struct cf_candidates cf_list_candidates(struct cf_arena *arena, const json_t *report,
                                        double peak_bytes);

/* A split takes the place of any other change to its struct. */
bool cf_exclude_each_other(const struct cf_candidate *a, const struct cf_candidate *b);

#endif

/* Sums the clashes of all rounds by the fields that they are between, and sifts out chance, true
 * sharing and threads that take turns. */
#ifndef CF_ANALYSIS_SHARING_CLASH_LOG_H
#define CF_ANALYSIS_SHARING_CLASH_LOG_H

#include "analysis/analysis.h"
#include "analysis/sharing_lines.h"

/* False sharing between two fields, or between memory of no known struct. */
struct cf_conflict {
  struct cf_sharing_side sides[2];
  /* What each side is judged as: a member of a struct, or CF_NONE twice. It differs from the side's
   * own struct where the field is inherited. */
  uint32_t structs[2], members[2];
  uint64_t identities[2]; /* equal for the same field, variable or source line */
  enum cf_sharing_scope scope;
  uint32_t lower_side; /* the one at the lower address */
  uint32_t process;    /* of the sides' threads */
  double misses;
};

/* A field that threads truly share. */
struct cf_contention {
  uint32_t struct_index, field;
};

struct cf_sharing_verdict {
  struct cf_conflict *conflicts; /* worst first; their sides have no stacks yet */
  struct cf_contention *contentions;
  uint32_t conflict_count, contention_count;
};

struct cf_clash_log;

struct cf_clash_log *cf_clash_log_new(struct cf_arena *arena, const struct cf_profile *profile);

/* Call it for each party of a round, before the round's clashes. */
void cf_clash_log_add_burst(struct cf_clash_log *log, const struct cf_burst *burst,
                            struct cf_flags flags);

void cf_clash_log_add_clash(struct cf_clash_log *log, const struct cf_round *round,
                            const struct cf_clash *clash);

struct cf_sharing_verdict cf_clash_log_weigh(struct cf_arena *arena, struct cf_clash_log *log);

#endif

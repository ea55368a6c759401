/* Names the two parties of a clash, at the level where a change of layout could part them. */
#ifndef CF_ANALYSIS_SHARING_PARTIES_H
#define CF_ANALYSIS_SHARING_PARTIES_H

#include "analysis/sharing_clash_log.h"

/* Sets all but the threads, the process and the misses. */
struct cf_conflict cf_describe_conflict(const struct cf_profile *profile,
                                        const struct cf_cell *const cells[2]);

/* The innermost field that holds the cell, if any; returns its identity as in cf_conflict. */
uint64_t cf_identify_cell(const struct cf_profile *profile, const struct cf_cell *cell,
                          struct cf_contention *field);

#endif

/* Estimates how many different lines a process used, from how many of them the bursts met only once
 * and how many twice. That is Chao's estimator, which errs low where some lines are far colder than
 * the rest. Bursts of a sweep seldom overlap, so the same is done for larger regions, which bound
 * the result. */
#ifndef CF_ANALYSIS_MEMORY_WORKING_SET_H
#define CF_ANALYSIS_MEMORY_WORKING_SET_H

#include "analysis/result/memory.h"
#include "analysis/trace/trace.h"

/* One for each of the profile's structs, and then one for all memory. A line counts for the
 * outermost objects in it. */
struct cf_working_set *cf_estimate_working_sets(struct cf_arena *arena,
                                                const struct cf_trace *trace, uint32_t process);

#endif

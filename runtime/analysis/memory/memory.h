/* What the samples add to the census of the heap. In goes the trace; out comes result/memory.h.
 *
 *   working_set.h   how many lines the run used, in all and for each struct
 *   block_misses.h  the misses on memory of no known struct, by where that was allocated
 *
 * Say the bursts touch 10,000 different lines, 9,000 of them in one burst only and 900 in two. So
 * few lines come back that most were never sampled: about 9,000^2 / (2 * 900) more. The working set
 * is 55,000 lines. */
#ifndef CF_ANALYSIS_MEMORY_MEMORY_H
#define CF_ANALYSIS_MEMORY_MEMORY_H

#include "analysis/result/result.h"
#include "analysis/trace/trace.h"

/* Does nothing for a profile without a census. */
void cf_describe_memory(struct cf_arena *arena, const struct cf_trace *trace,
                        struct cf_analysis *analysis);

#endif

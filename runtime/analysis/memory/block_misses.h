/* Gives each miss on memory of no known struct to the site that allocated that memory, where it lay
 * in one of the census's large blocks. */
#ifndef CF_ANALYSIS_MEMORY_BLOCK_MISSES_H
#define CF_ANALYSIS_MEMORY_BLOCK_MISSES_H

#include "analysis/result/memory.h"
#include "analysis/trace/trace.h"

/* Worst first. */
struct cf_block_misses *cf_find_block_misses(struct cf_arena *arena, const struct cf_trace *trace,
                                             uint32_t *count);

#endif

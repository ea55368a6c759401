/* From a profile to findings and suggestions. One profile and one set of options always give one
 * answer. docs/internals/glossary.md defines the terms. Each folder uses only those listed before
 * it:
 *
 *   result/   what comes out
 *   layout/   where members would lie in another order, and what the pins allow
 *   cache/    a simulated L1 data cache
 *   trace/    which object each sampled access belongs to, and which accesses miss
 *   memory/   how much memory the run goes through
 *   visits/   which members of a struct are used together
 *   search/   the order in which those visits would fetch the fewest lines
 *   waiting/  what the misses cost in time
 *   replay/   what that order saves when the trace is simulated again
 *   sharing/  which members different threads use at the same time
 *   advice/   which of the savings are worth an edit
 *   changes/  what else would help: a smaller struct, a split, a pool, alignment, embedding
 *
 * Take `node->key`, at offset 72 of a node whose `next` is at offset 0. trace/ finds that the load
 * belongs to a node and misses. visits/ finds that it comes with a load of `next`. search/ finds
 * that the two would share a line if `key` moved up. replay/ counts half as many misses that way,
 * and advice/ makes it a suggestion.
 *
 * earlier_layouts.h stands apart: it serves `cachefrag diff`. */
#ifndef CF_ANALYSIS_ANALYSIS_H
#define CF_ANALYSIS_ANALYSIS_H

#include "analysis/result/result.h"

struct cf_analysis_options {
  struct cf_cache cache; /* a 0 means as on the profiled machine */
  uint32_t effort;       /* multiplies the work, as does the profile's precision; 0 means 1 */
  bool measure_only;     /* seek no better layout, so that all the effort goes into the estimates */
  /* Optional: told now and then how far the work is. */
  void (*progress)(void *context, uint32_t done, uint32_t total);
  void *progress_context;
};

/* A caller that knows more pins, as `apply` does, adds them to the profile's structs first. */
struct cf_analysis *cf_analyse(struct cf_arena *arena, const struct cf_profile *profile,
                               const struct cf_analysis_options *options);

#endif

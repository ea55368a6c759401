/* The call stacks behind findings, named in one run of the symbolizer. In go an analysis and the
 * addresses in its profile; out come functions and lines. symbolizer.h runs llvm-symbolizer, and
 * symbols.h turns its answers into stacks. */
#ifndef CF_REPORT_STACKS_EVIDENCE_H
#define CF_REPORT_STACKS_EVIDENCE_H

#include "analysis/result/result.h"
#include "report/stacks/symbols.h"

struct cf_evidence {
  struct cf_named_stack *stacks;
  uint32_t stack_count;
  struct cf_map by_site_and_stack;
};

/* For the loose findings, and those of the first `struct_count` structs. `prepared` may be null. */
struct cf_evidence cf_evidence_gather(struct cf_arena *arena, const struct cf_analysis *analysis,
                                      uint32_t struct_count, struct cf_symbolizer *prepared);

/* Null if the side's finding was not gathered. */
const struct cf_named_stack *cf_evidence_of_side(const struct cf_evidence *evidence,
                                                 const struct cf_sharing_side *side);

/* The stack that misses most; null if there is none. */
const struct cf_named_stack *cf_evidence_of_misses(const struct cf_evidence *evidence,
                                                   const struct cf_struct_analysis *entry,
                                                   const struct cf_finding *finding);

#endif

/* What a layout would cost a struct's visits: the lines that they would have to fetch. */
#ifndef CF_ANALYSIS_SEARCH_COST_H
#define CF_ANALYSIS_SEARCH_COST_H

#include "analysis/result/result.h"
#include "analysis/visits/visits.h"

struct cf_cost_model;

/* This many patterns take no longer to price than one. */
enum { CF_PATTERNS_PER_VECTOR = 32 };

/* Where the visits have more than `max_patterns` patterns, that many stand for all. The struct's
 * layout must be predictable. */
struct cf_cost_model *cf_cost_model_new(struct cf_arena *arena, const struct cf_visits *visits,
                                        uint32_t line_bytes, uint32_t max_patterns);

/* Makes cf_cost remember its answers, which pays only over many calls. */
void cf_cost_add_memo(struct cf_arena *arena, struct cf_cost_model *model);

/* In misses of the whole run. The placements list every member, in the layout's order. */
double cf_cost(struct cf_cost_model *model, const struct cf_placement *placements);

/* The visits that use a member while it is not cached. */
double cf_member_hotness(const struct cf_cost_model *model, uint32_t member);

/* Roughly the instructions of one call of cf_cost. */
uint64_t cf_cost_instructions(const struct cf_cost_model *model);

#endif

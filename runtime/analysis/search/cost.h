/* What a layout would cost a struct's visits: the lines that they would have to fetch. */
#ifndef CF_ANALYSIS_SEARCH_COST_H
#define CF_ANALYSIS_SEARCH_COST_H

#include "analysis/result/result.h"
#include "analysis/visits/visits.h"

struct cf_cost_model;

/* Where the visits are of more than `max_kinds` kinds, that many stand for all. The struct's layout
 * is predictable. */
struct cf_cost_model *cf_cost_model_new(struct cf_arena *arena, const struct cf_visits *visits,
                                        uint32_t line_bytes, uint32_t max_kinds);

/* In misses of the whole run. The placements list every member, in the layout's order. */
double cf_cost(struct cf_cost_model *model, const struct cf_placement *placements);

/* The visits that use a member while it is not cached. */
double cf_member_heat(const struct cf_cost_model *model, uint32_t member);

/* Roughly the instructions of one call of cf_cost. */
uint64_t cf_cost_work(const struct cf_cost_model *model);

#endif

/* The findings beyond an order, each with what a person needs to make the change; and what was
 * tried for a struct that has none. */
#ifndef CF_REPORT_PROPOSAL_TEXT_H
#define CF_REPORT_PROPOSAL_TEXT_H

#include "report/printer.h"

/* A smaller change in memory is within the census's error. */
enum { CF_LEAST_SHOWN_BYTES = 64 << 10 };

/* In a few words, what the struct's findings ask for: "allocate it from a pool", or "reorder and
 * split". It has at least one. */
const char *cf_remedies(struct cf_arena *arena, const struct cf_struct_analysis *entry);

/* Why a change is not advised: "it has no holes". */
const char *cf_obstacle_text(struct cf_arena *arena, const struct cf_attempt *attempt);

/* They follow the suggested order. The sites are the allocations that would have to change. */
void cf_print_proposals(const struct cf_printer *printer, const struct cf_struct_analysis *entry,
                        bool with_sites);

/* Prints nothing where no change was considered. */
void cf_print_attempts(const struct cf_printer *printer, const struct cf_struct_analysis *entry);

/* Whether the run shows that `cachefrag apply` would refuse a split. */
bool cf_is_split_by_hand(const struct cf_struct *record);

#endif

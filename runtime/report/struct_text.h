/* One struct of the text report: what to do, why, and what must stay. */
#ifndef CF_REPORT_STRUCT_TEXT_H
#define CF_REPORT_STRUCT_TEXT_H

#include "report/printer.h"

/* Without its table, a struct keeps a few lines of evidence for its advice. */
void cf_print_struct(const struct cf_printer *printer, const struct cf_struct_analysis *entry,
                     uint32_t rank, bool has_room_for_table);

/* Whether the samples show that the program loses next to nothing on it. */
bool cf_costs_nothing(const struct cf_report *report, const struct cf_struct_analysis *entry);

/* Whether it is the user's own and matters, or was asked for. */
bool cf_deserves_table(const struct cf_report *report, const struct cf_struct_analysis *entry);

/* Why a struct has no advice: "it seldom misses". */
const char *cf_why_to_leave(const struct cf_report *report, const struct cf_struct_analysis *entry);

/* In a few words, what to do about a struct, or why there is nothing to do. */
const char *cf_verdict(const struct cf_printer *printer, const struct cf_struct_analysis *entry);

#endif

/* A suggested order, with a bar wherever a new cache line starts. */
#ifndef CF_REPORT_SUGGESTION_TEXT_H
#define CF_REPORT_SUGGESTION_TEXT_H

#include "report/printer.h"

void cf_print_suggestion(const struct cf_printer *printer, const struct cf_struct_analysis *entry);

/* Whether `cachefrag apply` can move none of the fields of a struct that has a suggestion. */
bool cf_is_edited_by_hand(struct cf_arena *arena, const struct cf_struct_analysis *entry);

#endif

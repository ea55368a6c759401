/* A suggested order, with a bar wherever a new cache line starts. */
#ifndef CF_REPORT_SUGGESTION_TEXT_H
#define CF_REPORT_SUGGESTION_TEXT_H

#include "report/printer.h"

void cf_print_suggestion(const struct cf_printer *printer, const struct cf_struct_analysis *entry);

#endif

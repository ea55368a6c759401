/* One struct of the text report: what to do, why, and what must stay. */
#ifndef CF_REPORT_STRUCT_TEXT_H
#define CF_REPORT_STRUCT_TEXT_H

#include "report/printer.h"

/* Without evidence it leaves out the fields and the source lines. */
void cf_print_struct(const struct cf_printer *printer, const struct cf_struct_analysis *entry,
                     uint32_t rank, bool with_evidence);

/* In a few words, what to do about a struct, or why there is nothing to do. */
const char *cf_verdict(const struct cf_printer *printer, const struct cf_struct_analysis *entry);

#endif

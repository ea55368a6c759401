/* A struct's fields in order, with their counts, the holes, the cache-line borders and the hot/cold
 * boundaries. A long struct keeps its hottest fields, and each run of the others is folded into one
 * row. */
#ifndef CF_REPORT_FIELD_TABLE_H
#define CF_REPORT_FIELD_TABLE_H

#include "report/printer.h"

void cf_print_field_table(const struct cf_printer *printer, const struct cf_struct_analysis *entry);

#endif

/* What the text report says of a struct's pins, and of the saving that they cost. */
#ifndef CF_REPORT_PIN_TEXT_H
#define CF_REPORT_PIN_TEXT_H

#include "report/printer.h"

/* One line for each reason. Those that stand in the way of a saving come last, with that saving. */
void cf_print_pins(const struct cf_printer *printer, const struct cf_struct_analysis *entry);

#endif

/* A false-sharing finding: who reads and writes what, and the stack of each side. */
#ifndef CF_REPORT_SHARING_TEXT_H
#define CF_REPORT_SHARING_TEXT_H

#include "report/printer.h"

void cf_print_false_sharing(const struct cf_printer *printer, const struct cf_finding *finding);

/* Prints nothing for a null stack. */
void cf_print_stack(const struct cf_printer *printer, const struct cf_named_stack *stack);

#endif

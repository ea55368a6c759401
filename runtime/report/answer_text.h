/* The lines that open the text report: what to change first, the gain to expect, and the commands
 * that make the patch and prove it. */
#ifndef CF_REPORT_ANSWER_TEXT_H
#define CF_REPORT_ANSWER_TEXT_H

#include "report/printer.h"

/* For cf_sort, of struct analyses; its context is the report. Advice comes first: that which saves
 * most time, then most memory, then most misses. Without measured time, misses precede memory. */
int cf_best_advice_first(const void *left, const void *right, const void *context);

void cf_print_answer(const struct cf_printer *printer);

#endif

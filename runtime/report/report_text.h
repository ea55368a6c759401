/* The text report as a whole: the answer, a list of structs, as many of them in detail as fit, the
 * figures of the whole run, and the summary. */
#ifndef CF_REPORT_REPORT_TEXT_H
#define CF_REPORT_REPORT_TEXT_H

#include "report/report.h"

/* Appends the text report, which ends with the SUMMARY line. */
void cf_report_text(struct cf_text *out, const struct cf_report *report);

#endif

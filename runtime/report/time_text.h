/* What the text report says of time. Each part prints nothing unless time was measured, but for the
 * first, which then says why not. */
#ifndef CF_REPORT_TIME_TEXT_H
#define CF_REPORT_TIME_TEXT_H

#include "report/printer.h"

/* How long the whole program waits. */
void cf_print_run_time(const struct cf_printer *printer);

/* The source lines on which it waits most. */
void cf_print_waiting_lines(const struct cf_printer *printer);

/* How long it waits for one struct, and what the advice would gain. */
void cf_print_struct_time(const struct cf_printer *printer, const struct cf_struct_analysis *entry);

/* Whether its new order changes sweeps that take notable time, in a way that cannot be predicted.
 */
bool cf_may_gain_or_lose(const struct cf_report *report, const struct cf_struct_analysis *entry);

/* The end of the summary: what all findings together would gain. */
const char *cf_shown_time_saving(const struct cf_printer *printer);

/* 12%, or - for a share that is not notable. */
const char *cf_shown_time_share(struct cf_arena *arena, double share);

/* 85 ms, 1.2 s. */
const char *cf_shown_duration(struct cf_arena *arena, double duration_ns);

#endif

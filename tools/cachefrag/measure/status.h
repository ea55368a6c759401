/* How long the work may go on, and what the user sees of it meanwhile. There is one user and one
 * terminal, so the state is global. All text goes to standard error. */
#ifndef CF_MEASURE_STATUS_H
#define CF_MEASURE_STATUS_H

#include <stdbool.h>

/* Starts the clock. From here on, Ctrl-C and its like only ask the work to stop. */
void cf_start_work(void);

double cf_elapsed_seconds(void);

/* Counted from the start. Without one, the time left is infinite. */
void cf_set_time_limit(double seconds);
double cf_seconds_left(void);

bool cf_is_interrupted(void);

/* Whether the user or the time limit has ended the work. */
bool cf_must_stop(void);

/* Names what happens next, with the time left: on a line that the next step replaces, or where
 * there is no terminal, on a line of its own. */
__attribute__((format(printf, 1, 2))) void cf_begin_step(const char *format, ...);

/* Keeps a terminal's line up to date. */
void cf_refresh_step(void);

/* Wipes it. */
void cf_end_step(void);

/* Prints a line that stays, free of control characters. */
__attribute__((format(printf, 1, 2))) void cf_say(const char *format, ...);

#endif

/* Progress shows on a terminal, once the work has taken a moment, and is wiped at its end. */
#ifndef CF_TOOLS_COMMON_PROGRESS_H
#define CF_TOOLS_COMMON_PROGRESS_H

#include "profile/profile.h"

struct cf_reading_progress cf_start_progress(const char *activity);
void cf_end_progress(void);

#endif

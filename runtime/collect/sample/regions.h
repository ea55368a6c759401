/* Notes in the profile which of the sampled addresses are special: the program's static data, which
 * instrumentation moves, and memory that other processes may have mapped too. Every call needs the
 * lock. */
#ifndef CF_COLLECT_SAMPLE_REGIONS_H
#define CF_COLLECT_SAMPLE_REGIONS_H

#include "collect/sample/trace.h"

/* Call it on a thread whose burst has ended, with the cursor after its last batch. Returns whether
 * the process has ever been seen to use shared memory. */
bool cf_regions_note(const struct cf_trace *trace, const struct cf_event *cursor);

/* In a forked child: lets go of the parent's chunks. */
void cf_regions_after_fork(void);

#endif

/* Which forked children print a report. A report takes far longer than a short-lived child's own
 * work, and a server may fork thousands. So only the first few always print one, which covers a
 * daemon or a handful of workers. A later child must have used `child_report_ms` of CPU time. */
#ifndef CF_COLLECT_LIFECYCLE_CHILDREN_H
#define CF_COLLECT_LIFECYCLE_CHILDREN_H

#include <stdbool.h>

/* In the first process, once the options are known. */
void cf_children_start(void);

/* In a forked child, when it first runs instrumented code. */
void cf_children_add_self(void);

/* Whether the calling process is to leave out its report at exit. The first that does so says it.
 * Call it inside the runtime. */
bool cf_child_skips_report(void);

#endif

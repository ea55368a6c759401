/* Work that must leave no mark on a host runs in a throw-away copy of the process. */
#ifndef CF_SUPPORT_ISOLATED_H
#define CF_SUPPORT_ISOLATED_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* `result` starts as zeros. */
typedef void cf_isolated_work(const void *input, void *result);

/* Runs `work` in a copy that has no descriptors open, and that may call malloc, load libraries,
 * start programs or crash. The host gets no SIGCHLD, its wait sees no child, and its fork handlers
 * do not run. Returns the result, or null if the work failed or was not done in time, as when
 * another thread held a lock that it needs. */
void *cf_run_isolated(struct cf_arena *arena, cf_isolated_work *work, const void *input,
                      size_t result_bytes, uint32_t timeout_ms);

/* ---- The same in steps, for work that runs beside the caller's ---- */

/* All zeros where there is no copy. */
struct cf_isolated {
  void *result; /* both sides see it */
  size_t result_bytes;
  long process_id;
};

struct cf_isolated cf_start_isolated(cf_isolated_work *work, const void *input,
                                     size_t result_bytes);

/* For the work: returns once the caller waits for it, and so has written all that it will. */
void cf_await_caller(void *result);

/* Ends the copy once its work is done, and returns whether it was. */
bool cf_await_isolated(const struct cf_isolated *copy, uint32_t timeout_ms);

/* After that, this frees the result. */
void cf_release_isolated(struct cf_isolated *copy);

#endif

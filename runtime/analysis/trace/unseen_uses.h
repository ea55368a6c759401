/* What untraced code is taken to use. Its accesses are missing from a burst, but the addresses that
 * are passed to it are there. One that lies in a known object counts as an access to that member:
 * `pthread_mutex_lock(&p->lock)` uses `lock`, and `strcmp(p->name, key)` the start of `name`. Any
 * other counts as an access to one byte, which fetches the first line of a string or a buffer. */
#ifndef CF_ANALYSIS_TRACE_UNSEEN_USES_H
#define CF_ANALYSIS_TRACE_UNSEEN_USES_H

#include "analysis/trace/objects.h"

/* For an event of a CF_SITE_ARGUMENT, in a burst that ends at `end`: how many bytes from its
 * address count as used. None if the callee was traced, since its own accesses then tell. */
uint32_t cf_unseen_use_bytes(const struct cf_profile *profile, const struct cf_objects *objects,
                             const struct cf_event *event, const struct cf_event *end);

/* A library also has data of its own, such as tables, stack frames and an allocator's lists. This
 * guesses how many lines that keeps in the cache, from the functions that the events call. */
uint32_t cf_library_lines(const struct cf_profile *profile, const struct cf_event *events,
                          uint32_t event_count);

#endif

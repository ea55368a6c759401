/* Long C++ names, made short without losing what a reader knows them by. */
#ifndef CF_REPORT_SPELLING_NAMES_H
#define CF_REPORT_SPELLING_NAMES_H

#include "support/arena.h"

/* A standard container's inner type is named for the container, as in "std::list<Order> node". A
 * name that is longer than `most_bytes` then loses its scopes and its inner template arguments
 * until it fits. It may still be too long. Text that is no C++ name stays as it is. */
const char *cf_short_name(struct cf_arena *arena, const char *name, size_t most_bytes);

#endif

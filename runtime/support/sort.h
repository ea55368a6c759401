/* A stable sort. The C library's calls malloc, which inside a host is the host's. */
#ifndef CF_SUPPORT_SORT_H
#define CF_SUPPORT_SORT_H

#include "support/arena.h"

typedef int cf_compare_function(const void *left, const void *right, const void *context);

void cf_sort(struct cf_arena *arena, void *items, size_t count, size_t element_bytes,
             cf_compare_function *compare, const void *context);

#endif

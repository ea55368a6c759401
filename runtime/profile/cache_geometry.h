/* The shape of an L1 data cache. */
#ifndef CF_PROFILE_CACHE_GEOMETRY_H
#define CF_PROFILE_CACHE_GEOMETRY_H

#include <stdint.h>

struct cf_cache {
  uint32_t line_bytes, size_bytes, ways;
};

/* What is assumed where neither the options nor the machine say. */
enum { CF_USUAL_LINE_BYTES = 64, CF_USUAL_CACHE_BYTES = 32 * 1024, CF_USUAL_CACHE_WAYS = 8 };

#endif

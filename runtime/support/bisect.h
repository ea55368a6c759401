/* Binary search. */
#ifndef CF_SUPPORT_BISECT_H
#define CF_SUPPORT_BISECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef bool cf_is_before_function(const void *item, const void *key);

static inline bool cf_is_less_uint32(const void *item, const void *key) {
  return *(const uint32_t *)item < *(const uint32_t *)key;
}

/* How many items are before the key, where all of those come first. It is inline so that the
 * compiler can inline `is_before` too. */
static inline uint32_t cf_count_before(const void *items, uint32_t count, size_t element_bytes,
                                       cf_is_before_function *is_before, const void *key) {
  uint32_t low = 0;
  for (uint32_t high = count; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (is_before((const char *)items + middle * element_bytes, key))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

#endif

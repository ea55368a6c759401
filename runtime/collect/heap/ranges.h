/* A set of address ranges that do not overlap, as a treap. The caller owns the nodes. */
#ifndef CF_COLLECT_HEAP_RANGES_H
#define CF_COLLECT_HEAP_RANGES_H

#include <stdint.h>

struct cf_range {
  uint64_t start, end;
  struct cf_range *lower, *higher;
  uint32_t priority;
};

/* The link to the lowest range that overlaps [start, end), or null. It holds until the set changes.
 */
struct cf_range **cf_ranges_find(struct cf_range **root, uint64_t start, uint64_t end);

/* The range must overlap none of the set. */
void cf_ranges_insert(struct cf_range **root, struct cf_range *range);

void cf_ranges_remove(struct cf_range **link);

#endif

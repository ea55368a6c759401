/* What the census says of a struct's objects, and what they would take after a change. */
#ifndef CF_ANALYSIS_CHANGES_POPULATION_H
#define CF_ANALYSIS_CHANGES_POPULATION_H

#include "analysis/layout/resizing.h"
#include "profile/census.h"

/* At their peak. Objects of a derived class that adds no member count as its base's. */
struct cf_population {
  uint64_t objects; /* 0 where the census knows none */
  uint64_t array_objects, container_objects;
  uint64_t lone_objects;     /* each has a block of its own, and no container's node around it */
  uint64_t aligned_objects;  /* of those: from aligned_alloc or its like */
  uint64_t tailed_objects;   /* other bytes follow each */
  uint64_t bytes;            /* with the allocator's overhead */
  double node_extra_bytes;   /* of the bytes: what the nodes of containers add to their objects */
  double share_at_heap_peak; /* of them, those alive when the whole heap is largest */
};

struct cf_population cf_population_of(const struct cf_profile *profile,
                                      const struct cf_nesting *nestings, uint32_t struct_index);

/* For each struct, the bytes that its objects take on the heap, those embedded in others too. */
const double *cf_heap_bytes_of_structs(struct cf_arena *arena, const struct cf_profile *profile,
                                       const struct cf_nesting *nestings);

/* By how much the heap's peak would fall with these new sizes. */
double cf_bytes_saved_by_resizing(const struct cf_profile *profile,
                                  const struct cf_resizing *resizing);

#endif

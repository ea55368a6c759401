/* Which structs lie inside which, as members, elements of member arrays, or bases. */
#ifndef CF_ANALYSIS_LAYOUT_NESTING_H
#define CF_ANALYSIS_LAYOUT_NESTING_H

#include "profile/profile.h"

/* Objects of larger structs are not tracked, so those inside them count as objects of their own. */
#define CF_MAX_OBJECT_BYTES ((1U << 18) - 1)

/* Walks stop this deep, since a damaged profile may nest a struct in itself. */
#define CF_MAX_NESTING_DEPTH 8

/* A member that can hold objects: a struct, a base, a union, or an array of them or of bytes. */
struct cf_part {
  uint32_t start_bytes, end_bytes;
  uint32_t member;
  uint32_t struct_index; /* CF_NONE where any struct may lie there: a union, or raw storage */
  bool is_large;         /* its struct is known, and large enough to gain by its own order */
};

struct cf_nesting {
  struct cf_part *parts; /* by offset, without overlap */
  uint32_t part_count;
  uint32_t size_bytes; /* 0 where its objects are not tracked */
  /* The innermost struct that takes all its bytes, as a base does if the derived class adds no
   * member; else its own index. */
  uint32_t filled_by;
  bool has_large_parts;
  bool is_embedded;   /* in another struct */
  bool is_small_part; /* of a struct whose objects are tracked, and which takes its misses */
  bool is_extended;   /* a derived class has members, which may lie in its tail padding */
};

/* One for each struct of the profile. */
const struct cf_nesting *cf_nesting_new(struct cf_arena *arena, const struct cf_profile *profile);

/* Whether it is a union whose objects are not tracked, though a struct of its size would be. */
bool cf_is_large_union(const struct cf_struct *record);

/* The first part that ends after this offset, or part_count. */
uint32_t cf_first_part_after(const struct cf_nesting *nesting, uint32_t offset_bytes);

/* Where the element that holds this offset starts. The part has a known struct. */
static inline uint32_t cf_element_start(const struct cf_nesting *nestings,
                                        const struct cf_part *part, uint32_t offset_bytes) {
  uint32_t element_bytes = nestings[part->struct_index].size_bytes;
  uint32_t into_part = offset_bytes - part->start_bytes;
  if (into_part < element_bytes || !element_bytes)
    return part->start_bytes;
  return offset_bytes - into_part % element_bytes;
}

#endif

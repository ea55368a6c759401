/* A hash map from 64-bit keys to 32-bit values, most often indices into an array. */
#ifndef CF_SUPPORT_MAP_H
#define CF_SUPPORT_MAP_H

#include "support/arena.h"

#include <stdint.h>

#define CF_MAP_ABSENT UINT32_MAX

struct cf_map_table;

/* All zeros is an empty map. */
struct cf_map {
  struct cf_map_table *table;
  struct cf_map_table *cleared_table; /* a small one, so that a few keys then lie close together */
  size_t count;
  uint32_t generation; /* how often it was cleared */
};

/* The key's value, or CF_MAP_ABSENT. */
uint32_t cf_map_find(const struct cf_map *map, uint64_t key);

/* The key's value, which starts as CF_MAP_ABSENT. The pointer holds until the next call. */
uint32_t *cf_map_entry(struct cf_arena *arena, struct cf_map *map, uint64_t key);

/* Forgets every key at once, and keeps the memory for the next. */
void cf_map_clear(struct cf_map *map);

#endif

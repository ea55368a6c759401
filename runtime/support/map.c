#include "support/map.h"

#include "support/numbers.h"

#include <stdbool.h>

enum { FIRST_CAPACITY = 16 };

struct cf_map_slot {
  uint64_t key;
  uint32_t value;
  uint32_t generation; /* in which it was last used, plus 1 */
};

static bool is_used(const struct cf_map *map, const struct cf_map_slot *slot) {
  return slot->generation > map->generation;
}

static struct cf_map_slot *probe(const struct cf_map *map, uint64_t key) {
  size_t mask = map->capacity - 1;
  size_t index = cf_mix(key) & mask;
  while (is_used(map, &map->slots[index]) && map->slots[index].key != key)
    index = (index + 1) & mask;
  return &map->slots[index];
}

static void double_capacity(struct cf_arena *arena, struct cf_map *map) {
  struct cf_map old = *map;
  map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
  map->slots = CF_NEW(arena, struct cf_map_slot, map->capacity);
  for (size_t i = 0; i < old.capacity; i++)
    if (is_used(&old, &old.slots[i]))
      *probe(map, old.slots[i].key) = old.slots[i];
}

uint32_t cf_map_find(const struct cf_map *map, uint64_t key) {
  if (!map->capacity)
    return CF_MAP_ABSENT;
  const struct cf_map_slot *slot = probe(map, key);
  return is_used(map, slot) ? slot->value : CF_MAP_ABSENT;
}

uint32_t *cf_map_entry(struct cf_arena *arena, struct cf_map *map, uint64_t key) {
  if (3 * map->count >= 2 * map->capacity)
    double_capacity(arena, map);
  struct cf_map_slot *slot = probe(map, key);
  if (!is_used(map, slot)) {
    *slot = (struct cf_map_slot){key, CF_MAP_ABSENT, map->generation + 1};
    map->count++;
  }
  return &slot->value;
}

void cf_map_clear(struct cf_map *map) {
  map->count = 0;
  if (++map->generation == UINT32_MAX)
    *map = (struct cf_map){0};
}

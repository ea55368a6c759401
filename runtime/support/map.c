#include "support/map.h"

#include "support/numbers.h"

#include <stdbool.h>

/* A table of the second size still fits the L2 cache. */
enum { FIRST_CAPACITY = 16, MAX_CLEARED_CAPACITY = 1 << 14 };

struct cf_map_slot {
  uint64_t key;
  uint32_t value;
  uint32_t generation; /* in which it was last used, plus 1 */
};

struct cf_map_table {
  struct cf_map_table *larger; /* twice as large, or null if it was never needed */
  size_t capacity;
  struct cf_map_slot slots[];
};

static bool is_used(const struct cf_map *map, const struct cf_map_slot *slot) {
  return slot->generation > map->generation;
}

static struct cf_map_slot *probe(const struct cf_map *map, uint64_t key) {
  struct cf_map_slot *slots = map->table->slots;
  size_t mask = map->table->capacity - 1;
  size_t index = cf_mix(key) & mask;
  while (is_used(map, &slots[index]) && slots[index].key != key)
    index = (index + 1) & mask;
  return &slots[index];
}

static struct cf_map_table *new_table(struct cf_arena *arena, size_t capacity) {
  struct cf_map_table *table =
      cf_arena_resident_array(arena, 1, sizeof *table + capacity * sizeof *table->slots);
  table->capacity = capacity;
  return table;
}

static void double_capacity(struct cf_arena *arena, struct cf_map *map) {
  struct cf_map_table *old = map->table;
  if (old && !old->larger)
    old->larger = new_table(arena, 2 * old->capacity);
  map->table = old ? old->larger : new_table(arena, FIRST_CAPACITY);
  if (map->table->capacity <= MAX_CLEARED_CAPACITY)
    map->cleared_table = map->table;
  for (size_t i = 0; old && i < old->capacity; i++)
    if (is_used(map, &old->slots[i]))
      *probe(map, old->slots[i].key) = old->slots[i];
}

uint32_t cf_map_find(const struct cf_map *map, uint64_t key) {
  if (!map->table)
    return CF_MAP_ABSENT;
  const struct cf_map_slot *slot = probe(map, key);
  return is_used(map, slot) ? slot->value : CF_MAP_ABSENT;
}

uint32_t *cf_map_entry(struct cf_arena *arena, struct cf_map *map, uint64_t key) {
  if (!map->table || 3 * map->count >= 2 * map->table->capacity)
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
  map->table = map->cleared_table;
  if (++map->generation == UINT32_MAX)
    *map = (struct cf_map){0};
}

#include "collect/count/units.h"

#include "collect/count/counters.h"
#include "collect/count/threads.h"
#include "collect/store/store.h"
#include "collect/system/system.h"

#include <string.h>

enum { BUCKET_COUNT = 1024 };

/* It holds no pointer into the unit, which dlclose may unmap. */
struct unit {
  struct unit *next_in_bucket;
  const struct cf_packed_tables *tables; /* the copy in the store */
  struct cf_unit_chunk numbering;
};

/* A forked child takes these over without the lock, so a unit is linked only once it is complete
 * and counted in the totals. */
static struct unit *_Atomic buckets[BUCKET_COUNT];
static uint32_t counter_total, site_total;

static bool save(struct unit *unit, const struct cf_packed_tables *stored_tables) {
  if (!stored_tables)
    return false;
  unit->tables = stored_tables;
  return cf_store_add(CF_CHUNK_UNIT, sizeof unit->numbering, &unit->numbering,
                      sizeof unit->numbering) != NULL;
}

uint32_t cf_unit_site_count(const struct cf_unit_handle *handle) {
  const struct cf_tables_v1 *tables_v1 = (const void *)handle->tables;
  return handle->abi_version == 1 ? tables_v1->tables[CF_TABLE_SITES].count
                                  : handle->tables->site_count;
}

/* The parts lie scattered in the program, where units share them. */
static const void *store_packed_tables(const struct cf_packed_tables *tables) {
  struct cf_packed_tables *copy = cf_store_reserve(CF_CHUNK_PACKED_TABLES, tables->size_bytes);
  if (!copy)
    return NULL;
  *copy = *tables;
  const int32_t *distances_bytes = (const void *)(tables + 1);
  char *next = (char *)(copy + 1);
  for (uint32_t i = 0; i < tables->part_count; i++) {
    const char *part = (const char *)tables + distances_bytes[i];
    size_t size_bytes = strlen(part) + 1;
    next = (char *)memcpy(next, part, size_bytes) + size_bytes;
  }
  cf_store_publish(CF_CHUNK_PACKED_TABLES, tables->size_bytes);
  return copy;
}

static const void *store_tables(const struct cf_unit_handle *handle) {
  const struct cf_packed_tables *tables = handle->tables;
  if (handle->abi_version == 1)
    return cf_store_add(CF_CHUNK_TABLES_V1, tables->size_bytes, tables, tables->size_bytes);
  return store_packed_tables(tables);
}

static const struct unit *find_or_add(const struct cf_unit_handle *handle) {
  const struct cf_packed_tables *tables = handle->tables;
  struct unit *_Atomic *bucket = &buckets[tables->hash % BUCKET_COUNT];
  for (const struct unit *unit = *bucket; unit; unit = unit->next_in_bucket)
    if (unit->numbering.tables_hash == tables->hash)
      return unit;

  struct unit *unit = cf_allocate_forever(sizeof *unit);
  if (!unit)
    return NULL;
  uint32_t flags = cf_is_in_shared_library(handle) ? CF_UNIT_IN_SHARED_LIBRARY : 0;
  *unit = (struct unit){*bucket, NULL, {tables->hash, counter_total, site_total, flags, 0}};
  if (!save(unit, store_tables(handle)))
    return NULL;
  counter_total += tables->counter_count;
  site_total += cf_unit_site_count(handle);
  *bucket = unit;
  cf_threads_detach_below(counter_total);
  return unit;
}

bool cf_unit_register(struct cf_unit_handle *handle) {
  if (cf_unit_is_registered(handle))
    return true;
  const struct unit *unit = cf_unit_has_known_abi(handle) ? find_or_add(handle) : NULL;
  if (!unit)
    return false;
  uint32_t first_counter = unit->numbering.first_counter;
  cf_counters_move_into_profile(handle->spare_counters, first_counter,
                                handle->tables->counter_count);
  handle->first_site = unit->numbering.first_site;
  /* Last: code that sees the offset must also see that a block too small for it was taken away. */
  __atomic_store_n(&handle->counters_offset_bytes, (int64_t)(first_counter * sizeof(uint64_t)),
                   __ATOMIC_RELEASE);
  return true;
}

size_t cf_units_counter_count(void) { return counter_total; }

void cf_units_after_fork(void) {
  for (size_t i = 0; i < BUCKET_COUNT; i++)
    for (struct unit *unit = buckets[i]; unit; unit = unit->next_in_bucket)
      save(unit, cf_store_inherit(unit->tables));
}

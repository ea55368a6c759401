#include "collect/heap/tallies.h"

#include "collect/heap/thresholds.h"
#include "collect/store/store.h"
#include "collect/system/system.h"
#include "profile/allocator.h"
#include "support/numbers.h"

enum { BUCKET_COUNT = 512 };

/* Only their presence is asked for. They are never called. */
__attribute__((weak)) CF_EXPORT void mallctl(void);
__attribute__((weak)) CF_EXPORT void je_mallctl(void);
__attribute__((weak)) CF_EXPORT void mi_malloc(void);

/* Amounts are in parts. */
struct cf_struct_tally {
  struct cf_struct_tally *next;
  struct cf_heap_struct_chunk *saved;
  uint64_t object_bytes;
  uint64_t bytes;            /* that its objects take now, with the allocator's overhead */
  uint64_t small_bytes;      /* of those, in small blocks of their own */
  uint64_t most_other_bytes; /* that small blocks of other data ever took */
  uint64_t older_bytes;      /* the least of `small_bytes` since then, which fills no holes */
};

static struct cf_heap_chunk *heap;
static uint32_t site_count;
static struct cf_struct_tally *structs;
static uint64_t most_small_bytes; /* in parts */
static uint64_t grown_bytes;      /* in parts, since the structs were last looked at */

/* A struct has an entry too, under its id and without a site. */
static struct cf_site_tally **buckets;

static enum cf_allocator find_allocator(void) {
  if (mallctl || je_mallctl)
    return CF_ALLOCATOR_JEMALLOC;
  return mi_malloc ? CF_ALLOCATOR_MIMALLOC : CF_ALLOCATOR_GLIBC;
}

struct cf_heap_chunk *cf_tallies_start(void) {
  const struct cf_heap_chunk empty = {.allocator = find_allocator()};
  buckets = cf_allocate_forever(BUCKET_COUNT * sizeof(struct cf_site_tally *));
  site_count = 0;
  structs = NULL;
  most_small_bytes = 0;
  heap = buckets ? cf_store_add(CF_CHUNK_HEAP, sizeof empty, &empty, sizeof empty) : NULL;
  return heap;
}

static struct cf_site_tally *find(uint64_t key) {
  struct cf_site_tally *tally = buckets[key % BUCKET_COUNT];
  while (tally && tally->key != key)
    tally = tally->next_in_bucket;
  return tally;
}

static struct cf_site_tally *add(struct cf_site_tally content) {
  struct cf_site_tally *tally = cf_allocate_forever(sizeof *tally);
  if (tally) {
    *tally = content;
    tally->next_in_bucket = buckets[content.key % BUCKET_COUNT];
    buckets[content.key % BUCKET_COUNT] = tally;
  }
  return tally;
}

static uint64_t key_of(uint64_t tables_hash, const struct cf_abi_allocation *site) {
  uint64_t key = cf_mix(tables_hash + ((uint64_t)site->place << 32 | site->allocator));
  return key + site->struct_id + ((uint64_t)site->flags << 32 | site->element_bytes);
}

struct cf_site_tally *cf_tallies_find_site(uint64_t tables_hash,
                                           const struct cf_abi_allocation *site) {
  return find(key_of(tables_hash, site));
}

static struct cf_struct_tally *find_or_add_struct(const struct cf_abi_allocation *site) {
  uint64_t id = site->struct_id;
  const struct cf_site_tally *known = find(id);
  if (known)
    return known->record;
  struct cf_struct_tally *record = cf_allocate_forever(sizeof *record);
  struct cf_heap_struct_chunk *saved =
      record ? cf_store_add(CF_CHUNK_HEAP_STRUCT, sizeof *saved, &id, sizeof id) : NULL;
  if (!saved || !add((struct cf_site_tally){.key = id, .record = record}))
    return NULL;
  *record = (struct cf_struct_tally){.next = structs,
                                     .saved = saved,
                                     .object_bytes = site->element_bytes,
                                     .most_other_bytes = most_small_bytes};
  structs = record;
  return record;
}

struct cf_site_tally *cf_tallies_add_site(uint64_t tables_hash,
                                          const struct cf_abi_allocation *site) {
  struct cf_site_tally tally = {.key = key_of(tables_hash, site)};
  tally.record = site->struct_id ? find_or_add_struct(site) : NULL;
  if (site->struct_id && !tally.record)
    return NULL;
  const struct cf_heap_site_chunk empty = {.tables_hash = tables_hash, .site = *site};
  tally.site = cf_store_add(CF_CHUNK_HEAP_SITE, sizeof empty, &empty, sizeof empty);
  if (!tally.site)
    return NULL;
  tally.number = site_count++;
  return add(tally);
}

void cf_tally_change(const struct cf_site_tally *tally, const struct cf_heap_amounts *amounts,
                     int sign) {
  struct cf_heap_site_chunk *site = tally->site;
  cf_catch_up_with_peak(&site->at_heap_peak, heap->peak.number, &site->alive);
  if (tally->record) {
    cf_catch_up_with_peak(&site->at_struct_peak, tally->record->saved->peak_number, &site->alive);
    tally->record->saved->objects += (uint64_t)sign * amounts->objects;
    tally->record->bytes += (uint64_t)sign * amounts->bytes;
    if (amounts->requested_bytes < amounts->own_blocks * LEAST_LARGE_BLOCK_BYTES)
      tally->record->small_bytes += (uint64_t)sign * amounts->bytes;
  }
  cf_add_amounts(&site->alive, amounts, sign);
}

static void renew_struct_peak(struct cf_heap_struct_chunk *record) {
  record->peak_objects = record->objects;
  record->peak_number++;
}

static void renew_heap_peak(void) {
  heap->peak.amounts = heap->alive;
  heap->peak.number++;
}

/* A tie counts, since objects get their struct only after their block has set the peak. */
void cf_tally_note_peaks(const struct cf_site_tally *tally) {
  if (tally->record && tally->record->saved->objects >= tally->record->saved->peak_objects)
    renew_struct_peak(tally->record->saved);
  if (heap->alive.requested_bytes >= heap->peak.amounts.requested_bytes)
    renew_heap_peak();
}

static uint64_t rest_of_heap(const struct cf_struct_tally *record) {
  return heap->alive.bytes - CF_MIN(record->bytes, heap->alive.bytes);
}

/* Other data could not take the room of the struct's freed objects. Returns 0 if those are few. */
static uint64_t heap_after_struct(const struct cf_struct_tally *record) {
  const struct cf_heap_struct_chunk *saved = record->saved;
  uint64_t freed_bytes = (saved->peak_objects - saved->objects) * record->object_bytes;
  if (freed_bytes <= heap->peak.amounts.bytes / LOOKS_PER_HEAP)
    return 0;
  return rest_of_heap(record) + saved->peak_objects * record->object_bytes;
}

/* Nor could its objects fill the holes that other data left. Returns 0 if those are few. */
static uint64_t heap_after_others(const struct cf_struct_tally *record, uint64_t other_bytes) {
  uint64_t hole_bytes =
      CF_MIN(record->most_other_bytes - other_bytes, record->small_bytes - record->older_bytes);
  if (hole_bytes <= heap->peak.amounts.bytes / LOOKS_PER_HEAP)
    return 0;
  return rest_of_heap(record) + hole_bytes + record->saved->objects * record->object_bytes;
}

void cf_tally_note_growth(uint64_t bytes, uint64_t small_bytes) {
  grown_bytes += bytes;
  if (grown_bytes < CF_MAX(heap->peak.amounts.bytes / LOOKS_PER_HEAP,
                           (uint64_t)LEAST_GROWTH_BYTES * CF_AMOUNT_PARTS))
    return;
  grown_bytes = 0;
  most_small_bytes = CF_MAX(most_small_bytes, small_bytes);
  for (struct cf_struct_tally *record = structs; record; record = record->next) {
    uint64_t other_bytes = small_bytes - CF_MIN(record->small_bytes, small_bytes);
    if (other_bytes >= record->most_other_bytes || record->small_bytes < record->older_bytes)
      record->older_bytes = record->small_bytes;
    record->most_other_bytes = CF_MAX(record->most_other_bytes, other_bytes);
    uint64_t heap_bytes = CF_MAX(heap_after_struct(record), heap_after_others(record, other_bytes));
    record->saved->unfreed_heap_bytes = CF_MAX(record->saved->unfreed_heap_bytes, heap_bytes);
  }
}

void cf_tallies_reset_peaks(void) {
  renew_heap_peak();
  most_small_bytes = 0;
  for (struct cf_struct_tally *record = structs; record; record = record->next) {
    renew_struct_peak(record->saved);
    record->saved->unfreed_heap_bytes = record->most_other_bytes = 0;
  }
}

#include "analysis/sharing/hot_ranges.h"

#include "analysis/sharing/field_path.h"
#include "support/numbers.h"

enum {
  TABLE_BITS = 16,
  TABLE_SLOTS = 1 << TABLE_BITS,
  MAX_TALLIES = TABLE_SLOTS / 2,
  MAX_PROBES = 32,
  SPIN_LOADS = 8,
  TOKEN_LOADS = 2,
  LOCK_WORD_BYTES = 4,
};

enum lock_verdict { LOCK_UNKNOWN, LOCK_YES, LOCK_NO };

struct tally {
  uint64_t address;
  uint64_t slices; /* a bit for each */
  uint32_t reads, writes;
  uint32_t site, size_bytes;
};

struct cf_cell_maker {
  const struct cf_profile *profile;
  struct cf_objects *objects;
  struct cf_event *events;
  uint8_t *lock_verdicts; /* per site */
  uint32_t line_bytes, tally_count;
  uint16_t slots[TABLE_SLOTS]; /* a tally's index plus 1 */
  struct tally tallies[MAX_TALLIES];
};

/* Follows runs of loads from one address with nothing else between. */
struct spin_watch {
  struct cf_flags flags;
  uint64_t address;
  uint32_t loads, longest_loads;
  bool began_with_store;
};

struct cf_cell_maker *cf_cell_maker_new(struct cf_arena *arena, const struct cf_profile *profile,
                                        uint32_t line_bytes) {
  uint32_t most_events = 0;
  for (uint32_t i = 0; i < profile->burst_count; i++)
    most_events = CF_MAX(most_events, profile->bursts[i].header.event_count);
  struct cf_cell_maker *maker = CF_NEW(arena, struct cf_cell_maker, 1);
  maker->profile = profile;
  maker->objects = cf_objects_new(arena, profile, NULL, NULL);
  maker->events = CF_NEW(arena, struct cf_event, most_events);
  maker->lock_verdicts = CF_NEW(arena, uint8_t, profile->site_count);
  maker->line_bytes = line_bytes;
  return maker;
}

static struct tally *find_tally(struct cf_cell_maker *maker, uint64_t address,
                                uint32_t size_bytes) {
  uint32_t slot = (uint32_t)(address * CF_GOLDEN_RATIO >> (64 - TABLE_BITS));
  for (int probe = 0; probe < MAX_PROBES; probe++, slot = (slot + 1) % TABLE_SLOTS) {
    if (!maker->slots[slot]) {
      if (maker->tally_count == MAX_TALLIES)
        return NULL;
      maker->tallies[maker->tally_count++] =
          (struct tally){.address = address, .size_bytes = size_bytes, .site = CF_NONE};
      maker->slots[slot] = (uint16_t)maker->tally_count;
    }
    struct tally *tally = &maker->tallies[maker->slots[slot] - 1];
    if (tally->address == address && tally->size_bytes == size_bytes)
      return tally;
  }
  return NULL;
}

/* Only the first and last lines of a long access can hold another thread's bytes. */
static void count_access(struct cf_cell_maker *maker, struct cf_event event, unsigned kind,
                         uint64_t slice) {
  uint64_t line_mask = maker->line_bytes - 1;
  for (uint64_t at = event.address, left = event.size_bytes; left;) {
    uint32_t size_bytes = (uint32_t)CF_MIN(left, maker->line_bytes - (at & line_mask));
    struct tally *tally = find_tally(maker, at, size_bytes);
    if (!tally)
      return;
    if (tally->site == CF_NONE || (kind != CF_SITE_LOAD && !tally->writes))
      tally->site = event.site;
    tally->slices |= slice;
    tally->reads += kind != CF_SITE_STORE;
    tally->writes += kind != CF_SITE_LOAD;
    if (left == size_bytes)
      return;
    uint64_t skipped = size_bytes + ((left - size_bytes - 1) & ~line_mask);
    at += skipped;
    left -= skipped;
  }
}

static struct cf_object object_of_site(const struct cf_site *site, uint64_t address) {
  return (struct cf_object){.address = address - site->offset_bytes,
                            .struct_index = site->struct_index};
}

/* The C library's writes to a lock are not traced, but handing it the lock's address is. */
static bool hands_over_lock(struct cf_cell_maker *maker, uint32_t site_index) {
  uint8_t *verdict = &maker->lock_verdicts[site_index];
  if (*verdict == LOCK_UNKNOWN) {
    const struct cf_site *site = &maker->profile->sites[site_index];
    struct cf_object object = object_of_site(site, site->offset_bytes);
    bool is_lock = cf_find_spots(maker->profile, &object, site->offset_bytes).is_in_lock;
    *verdict = is_lock ? LOCK_YES : LOCK_NO;
  }
  return *verdict == LOCK_YES;
}

static void watch_for_spin(struct spin_watch *watch, uint64_t address, const struct cf_site *site) {
  unsigned kind = site->kind;
  if (kind != CF_SITE_LOAD || address != watch->address) {
    watch->address = address;
    watch->loads = 0;
    watch->began_with_store = kind == CF_SITE_STORE && (site->flags & CF_SITE_ATOMIC);
    return;
  }
  if (++watch->loads == TOKEN_LOADS && watch->began_with_store)
    watch->flags.token = address;
  if (watch->loads > watch->longest_loads) {
    watch->longest_loads = watch->loads;
    watch->flags.spun_on = address;
  }
}

static struct cf_flags count_events(struct cf_cell_maker *maker, uint32_t event_count) {
  struct spin_watch watch = {.longest_loads = SPIN_LOADS};
  uint64_t slices_per_event = (UINT64_C(64) << 32) / CF_MAX(event_count, 1);
  for (uint32_t i = 0; i < event_count; i++) {
    struct cf_event event = maker->events[i];
    const struct cf_site *site = &maker->profile->sites[event.site];
    unsigned kind = site->kind;
    if (site->struct_index != CF_NONE || kind == CF_SITE_FREE)
      cf_objects_note(maker->objects, &event);
    if (kind == CF_SITE_OBJECT && hands_over_lock(maker, event.site)) {
      kind = CF_SITE_UPDATE;
      event.size_bytes = LOCK_WORD_BYTES;
    }
    if (kind > CF_SITE_UPDATE)
      continue;
    if (!(site->flags & CF_SITE_STACK))
      watch_for_spin(&watch, event.address, site);
    count_access(maker, event, kind, UINT64_C(1) << (i * slices_per_event >> 32));
  }
  return watch.flags;
}

struct cf_flags cf_make_cells(struct cf_cell_maker *maker, const struct cf_burst *burst,
                              uint8_t party, struct cf_arena *arena, struct cf_cells *cells) {
  memset(maker->slots, 0, sizeof maker->slots);
  maker->tally_count = 0;
  cf_objects_begin_burst(maker->objects, burst);
  struct cf_flags flags =
      count_events(maker, cf_burst_events(maker->profile, burst, maker->events));

  float ticks = (float)burst->header.traced_work;
  for (const struct tally *tally = maker->tallies; tally < maker->tallies + maker->tally_count;
       tally++) {
    int slices = __builtin_popcountll(tally->slices);
    if (slices < CF_SLICES_TO_KEEP)
      continue;
    struct cf_cell cell = {.address = tally->address,
                           .reads = (float)tally->reads / ticks,
                           .writes = (float)tally->writes / ticks,
                           .site = tally->site,
                           .size_bytes = (uint16_t)tally->size_bytes,
                           .slices = (uint8_t)slices,
                           .party = party};
    if (!cf_objects_find(maker->objects, cell.address, &cell.object))
      cell.object = object_of_site(&maker->profile->sites[cell.site], cell.address);
    CF_APPEND(arena, cells->cells, cells->count, cell);
  }
  return flags;
}

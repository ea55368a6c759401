#include "analysis/sharing/hot_ranges.h"

#include "analysis/sharing/field_path.h"
#include "analysis/sharing/thresholds.h"
#include "support/numbers.h"

enum {
  TABLE_BITS = 16,
  TABLE_SLOTS = 1 << TABLE_BITS,
  MAX_TALLIES = TABLE_SLOTS / 2,
  MAX_PROBES = 32,
  LOCK_WORD_BYTES = 4, /* what the C library writes of a lock */
};

enum lock_state { LOCK_UNKNOWN, LOCK_YES, LOCK_NO };

struct tally {
  uint64_t address;
  uint64_t intervals; /* a bit for each */
  uint32_t reads, writes;
  uint32_t site, size_bytes;
};

struct cf_range_finder {
  const struct cf_profile *profile;
  struct cf_objects *objects;
  struct cf_event *events;
  uint8_t *lock_states; /* per site */
  uint32_t line_bytes, tally_count;
  uint16_t slots[TABLE_SLOTS]; /* a tally's index plus 1 */
  struct tally tallies[MAX_TALLIES];
};

/* Follows runs of loads from one address with nothing else between. */
struct spin_watch {
  struct cf_spin_flags flags;
  uint64_t address;
  uint32_t loads, longest_loads;
  bool began_with_store;
};

struct cf_range_finder *cf_range_finder_new(struct cf_arena *arena,
                                            const struct cf_profile *profile, uint32_t line_bytes) {
  uint32_t most_events = 0;
  for (uint32_t i = 0; i < profile->burst_count; i++)
    most_events = CF_MAX(most_events, profile->bursts[i].header.event_count);
  struct cf_range_finder *finder = CF_NEW(arena, struct cf_range_finder, 1);
  finder->profile = profile;
  finder->objects = cf_objects_new(arena, profile, NULL, NULL);
  finder->events = CF_NEW(arena, struct cf_event, most_events);
  finder->lock_states = CF_NEW(arena, uint8_t, profile->site_count);
  finder->line_bytes = line_bytes;
  return finder;
}

static struct tally *find_tally(struct cf_range_finder *finder, uint64_t address,
                                uint32_t size_bytes) {
  uint32_t slot = (uint32_t)(address * CF_GOLDEN_RATIO >> (64 - TABLE_BITS));
  for (int probe = 0; probe < MAX_PROBES; probe++, slot = (slot + 1) % TABLE_SLOTS) {
    if (!finder->slots[slot]) {
      if (finder->tally_count == MAX_TALLIES)
        return NULL;
      finder->tallies[finder->tally_count++] =
          (struct tally){.address = address, .size_bytes = size_bytes, .site = CF_NONE};
      finder->slots[slot] = (uint16_t)finder->tally_count;
    }
    struct tally *tally = &finder->tallies[finder->slots[slot] - 1];
    if (tally->address == address && tally->size_bytes == size_bytes)
      return tally;
  }
  return NULL;
}

/* Only the first and last lines of a long access can hold another thread's bytes. */
static void count_access(struct cf_range_finder *finder, struct cf_event event, unsigned kind,
                         uint64_t interval) {
  uint64_t line_mask = finder->line_bytes - 1;
  for (uint64_t at = event.address, left = event.size_bytes; left;) {
    uint32_t size_bytes = (uint32_t)CF_MIN(left, finder->line_bytes - (at & line_mask));
    struct tally *tally = find_tally(finder, at, size_bytes);
    if (!tally)
      return;
    if (tally->site == CF_NONE || (kind != CF_SITE_LOAD && !tally->writes))
      tally->site = event.site;
    tally->intervals |= interval;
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

/* The C library's writes to a lock are not traced, but passing it the lock's address is. */
static bool passes_lock_to_call(struct cf_range_finder *finder, uint32_t site_index) {
  uint8_t *state = &finder->lock_states[site_index];
  if (*state == LOCK_UNKNOWN) {
    const struct cf_site *site = &finder->profile->sites[site_index];
    struct cf_object object = object_of_site(site, site->offset_bytes);
    bool is_lock = cf_field_path_of(finder->profile, &object, site->offset_bytes).is_in_lock;
    *state = is_lock ? LOCK_YES : LOCK_NO;
  }
  return *state == LOCK_YES;
}

static void watch_for_spin(struct spin_watch *watch, uint64_t address, const struct cf_site *site) {
  unsigned kind = site->kind;
  if (kind != CF_SITE_LOAD || address != watch->address) {
    watch->address = address;
    watch->loads = 0;
    watch->began_with_store = kind == CF_SITE_STORE && (site->flags & CF_SITE_ATOMIC);
    return;
  }
  if (++watch->loads == TURN_FLAG_LOADS && watch->began_with_store)
    watch->flags.turn_flag = address;
  if (watch->loads > watch->longest_loads) {
    watch->longest_loads = watch->loads;
    watch->flags.spun_on = address;
  }
}

static struct cf_spin_flags count_events(struct cf_range_finder *finder, uint32_t event_count) {
  struct spin_watch watch = {.longest_loads = SPIN_LOADS};
  /* In fixed point, with 32 bits of fraction. */
  uint64_t intervals_per_event = ((uint64_t)INTERVALS_PER_BURST << 32) / CF_MAX(event_count, 1);
  for (uint32_t i = 0; i < event_count; i++) {
    struct cf_event event = finder->events[i];
    const struct cf_site *site = &finder->profile->sites[event.site];
    unsigned kind = site->kind;
    if (site->struct_index != CF_NONE || kind == CF_SITE_FREE)
      cf_objects_note(finder->objects, &event);
    if (kind == CF_SITE_OBJECT && passes_lock_to_call(finder, event.site)) {
      kind = CF_SITE_UPDATE;
      event.size_bytes = LOCK_WORD_BYTES;
    }
    if (kind > CF_SITE_UPDATE)
      continue;
    if (!(site->flags & CF_SITE_STACK))
      watch_for_spin(&watch, event.address, site);
    count_access(finder, event, kind, UINT64_C(1) << (i * intervals_per_event >> 32));
  }
  return watch.flags;
}

struct cf_spin_flags cf_find_hot_ranges(struct cf_range_finder *finder,
                                        const struct cf_burst *burst, uint8_t burst_index,
                                        struct cf_arena *arena, struct cf_hot_ranges *ranges) {
  memset(finder->slots, 0, sizeof finder->slots);
  finder->tally_count = 0;
  cf_objects_begin_burst(finder->objects, burst);
  struct cf_spin_flags flags =
      count_events(finder, cf_burst_events(finder->profile, burst, finder->events));

  float work = (float)burst->header.traced_work;
  for (const struct tally *tally = finder->tallies; tally < finder->tallies + finder->tally_count;
       tally++) {
    int intervals = __builtin_popcountll(tally->intervals);
    if (intervals < MIN_HOT_INTERVALS)
      continue;
    struct cf_hot_range range = {.address = tally->address,
                                 .reads = (float)tally->reads / work,
                                 .writes = (float)tally->writes / work,
                                 .site = tally->site,
                                 .size_bytes = (uint16_t)tally->size_bytes,
                                 .intervals = (uint8_t)intervals,
                                 .burst_index = burst_index};
    if (!cf_objects_find(finder->objects, range.address, &range.object))
      range.object = object_of_site(&finder->profile->sites[range.site], range.address);
    CF_APPEND(arena, ranges->ranges, ranges->count, range);
  }
  return flags;
}

#include "collect/sample/regions.h"

#include "collect/sample/waits.h"
#include "collect/store/store.h"
#include "collect/system/mappings.h"
#include "support/numbers.h"

enum {
  /* Bounds the profile of a program that maps one file after another. */
  MAX_SHARED_REGIONS = 64,
  /* Until a process is seen to use shared memory, it looks for some only this often. */
  ROUNDS_PER_LOOK = 8,
};

static struct {
  struct cf_region_chunk *shared[MAX_SHARED_REGIONS];
  uint32_t shared_count;
  uint32_t looked_round;
  bool has_static_data;
} regions;

/* One look at the process's mappings. */
struct look {
  const struct cf_event *events, *events_end;
  uint64_t now_ns;
};

static struct cf_region_chunk *add_region(const struct cf_region_chunk *region) {
  return cf_store_add(CF_CHUNK_REGION, sizeof *region, region, sizeof *region);
}

static bool is_used(const struct look *look, const struct cf_mapping *mapping) {
  for (const struct cf_event *event = look->events; event < look->events_end; event++)
    if (event->address - mapping->start < mapping->end - mapping->start)
      return true;
  return false;
}

/* A mapping that no traced access uses, such as the profile's own, is left out. */
static void note_mapping(void *context, const struct cf_mapping *mapping) {
  const struct look *look = context;
  for (uint32_t i = 0; i < regions.shared_count; i++) {
    struct cf_region_chunk *known = regions.shared[i];
    if (known->start == mapping->start && known->end == mapping->end &&
        known->device == mapping->device && known->inode == mapping->inode &&
        known->offset_bytes == mapping->offset_bytes) {
      known->last_seen_ns = look->now_ns;
      return;
    }
  }
  if (regions.shared_count == MAX_SHARED_REGIONS || !is_used(look, mapping))
    return;
  struct cf_region_chunk *added =
      add_region(&(struct cf_region_chunk){.kind = CF_REGION_SHARED,
                                           .start = mapping->start,
                                           .end = mapping->end,
                                           .device = mapping->device,
                                           .inode = mapping->inode,
                                           .offset_bytes = mapping->offset_bytes,
                                           .first_seen_ns = look->now_ns,
                                           .last_seen_ns = look->now_ns});
  if (added)
    regions.shared[regions.shared_count++] = added;
}

/* Only saved profiles bring several processes together. */
static bool is_look_due(uint32_t round) {
  return cf_store_is_saved() && round != regions.looked_round &&
         (regions.shared_count || cf_is_power_of_two(round) || round % ROUNDS_PER_LOOK == 0);
}

bool cf_regions_note(const struct cf_trace *trace, const struct cf_event *cursor) {
  if (!regions.has_static_data) {
    struct cf_mapping data = cf_static_data();
    add_region(
        &(struct cf_region_chunk){.kind = CF_REGION_STATIC, .start = data.start, .end = data.end});
    regions.has_static_data = true;
  }
  if (is_look_due(trace->header.round)) {
    regions.looked_round = trace->header.round;
    const struct cf_event *end = trace->events + cf_trace_batch_length(trace, cursor);
    cf_list_shared_mappings(note_mapping, &(struct look){trace->events, end, cf_monotonic_ns()});
  }
  return regions.shared_count > 0;
}

void cf_regions_after_fork(void) { memset(&regions, 0, sizeof regions); }

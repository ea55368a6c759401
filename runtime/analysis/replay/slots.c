#include "analysis/replay/slots.h"

#include "analysis/replay/thresholds.h"
#include "support/numbers.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

/* A touch's address has 32 bits. */
struct sighting {
  uint32_t address, touch;
};

/* A radix sort, since a sort by comparisons would take longer than the replay. */
static struct sighting *sort_by_address(struct cf_arena *arena, struct sighting *from,
                                        uint32_t count) {
  struct sighting *to = CF_NEW(arena, struct sighting, count);
  for (uint32_t shift = 0; shift < 32; shift += DIGIT_BITS) {
    uint32_t *starts = CF_NEW(arena, uint32_t, DIGITS + 1);
    for (uint32_t i = 0; i < count; i++)
      starts[(from[i].address >> shift) % DIGITS + 1]++;
    for (uint32_t digit = 1; digit < DIGITS; digit++)
      starts[digit] += starts[digit - 1];
    for (uint32_t i = 0; i < count; i++)
      to[starts[(from[i].address >> shift) % DIGITS]++] = from[i];
    struct sighting *sorted = to;
    to = from;
    from = sorted;
  }
  return from;
}

/* Samples of a walk come in runs, with many unseen objects between two runs. So only a gap that is
 * wider than all the objects would fill is taken to lie between two parts of the heap. */
static uint32_t mean_spacing(const struct sighting *sightings, uint32_t count,
                             uint64_t object_count, uint32_t least_spacing_bytes) {
  uint64_t widest_gap_bytes = CF_MAX(cf_multiply_saturating(object_count, least_spacing_bytes),
                                     (uint64_t)MIN_GAP_BETWEEN_HEAPS_BYTES);
  uint64_t span_bytes = 0;
  for (uint32_t i = 1; i < count; i++) {
    uint32_t gap_bytes = sightings[i].address - sightings[i - 1].address;
    span_bytes += gap_bytes <= widest_gap_bytes ? gap_bytes : 0;
  }
  return (uint32_t)CF_MAX(span_bytes / CF_MAX(object_count, 1), CF_MAX(least_spacing_bytes, 1));
}

struct cf_slots cf_find_slots(struct cf_arena *arena, const struct cf_trace *trace,
                              uint32_t struct_index, uint64_t object_count,
                              uint32_t least_spacing_bytes) {
  struct cf_arena scratch = cf_arena_scratch(arena);
  struct sighting *sightings = CF_NEW(&scratch, struct sighting, trace->touch_count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < trace->touch_count; i++) {
    const struct cf_touch *touch = &trace->touches[i];
    if (cf_is_touch_of(trace, touch, struct_index))
      sightings[count++] =
          (struct sighting){(uint32_t)(cf_block_address(trace, touch) - touch->offset_bytes), i};
  }
  sightings = sort_by_address(&scratch, sightings, count);
  struct cf_slots slots = {.of_touch = CF_NEW(arena, uint32_t, trace->touch_count),
                           .spacing_bytes =
                               mean_spacing(sightings, count, object_count, least_spacing_bytes)};
  uint32_t slot = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t gap_bytes = sightings[i].address - (i ? sightings[i - 1].address : 0);
    if (gap_bytes || !i) {
      slot += CF_MAX(((uint64_t)gap_bytes + slots.spacing_bytes / 2) / slots.spacing_bytes, 1);
      slots.seen_count++;
    }
    slots.of_touch[sightings[i].touch] = slot;
  }
  cf_arena_release(&scratch);
  return slots;
}

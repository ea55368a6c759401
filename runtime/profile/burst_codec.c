/* An event is a site and then an address, little-endian. The site's first byte is one of:
 *
 *   0 to 253  the previous site, plus this, less 127
 *   254       the site follows, in 4 bytes
 *   255       the site and the access's size follow, in 4 bytes each
 *
 * The address's lowest two bits give its form. The bits above them hold a difference, plus half
 * their range:
 *
 *   0  2 bytes, from the last address of the site's slot
 *   1  2 bytes, from the previous address
 *   2  4 bytes, from the last address of the site's slot
 *   3  1 byte, and then the address itself in 8
 *
 * Encoding runs inside the host, so the forms are those that take the fewest instructions. */
#include "profile/burst_codec.h"

#include "support/numbers.h"

enum { SITE_BIAS = 127, WHOLE_SITE = 254, SITE_AND_SIZE = 255 };
enum { NEAR_SLOT, NEAR_PREVIOUS, FAR_SLOT, WHOLE_ADDRESS };
enum { FORM_BITS = 2, FORM_MASK = 3 };
enum { NEAR_BIAS = 1 << 13, FAR_BIAS = 1 << 29 };

static inline uint8_t *put(uint8_t *out, uint64_t value, size_t size_bytes) {
  memcpy(out, &value, size_bytes);
  return out + size_bytes;
}

static inline uint64_t get(const uint8_t **in, size_t size_bytes) {
  uint64_t value = 0;
  memcpy(&value, *in, size_bytes);
  *in += size_bytes;
  return value;
}

static inline uint8_t *put_site(uint8_t *out, const struct cf_event *event, uint32_t previous) {
  uint32_t code = event->site - previous + SITE_BIAS;
  if (__builtin_expect(event->size_bytes != 0, 0))
    return put(put(put(out, SITE_AND_SIZE, 1), event->site, 4), event->size_bytes, 4);
  if (__builtin_expect(code >= WHOLE_SITE, 0))
    return put(put(out, WHOLE_SITE, 1), event->site, 4);
  return put(out, code, 1);
}

static inline uint8_t *put_address(uint8_t *out, uint64_t address, uint64_t of_slot,
                                   uint64_t previous) {
  uint64_t code = address - of_slot + NEAR_BIAS;
  if (__builtin_expect(code / 2 < NEAR_BIAS, 1))
    return put(out, code << FORM_BITS | NEAR_SLOT, 2);
  code = address - previous + NEAR_BIAS;
  if (code / 2 < NEAR_BIAS)
    return put(out, code << FORM_BITS | NEAR_PREVIOUS, 2);
  code = address - of_slot + FAR_BIAS;
  if (code / 2 < FAR_BIAS)
    return put(out, code << FORM_BITS | FAR_SLOT, 4);
  return put(put(out, WHOLE_ADDRESS, 1), address, 8);
}

struct cf_encoded_size cf_burst_encode(struct cf_codec_history *history,
                                       const struct cf_event *events, uint32_t event_count,
                                       uint8_t *encoded, uint32_t capacity_bytes) {
  uint64_t previous_address = history->previous_address;
  uint32_t previous_site = history->previous_site;
  const struct cf_event *next = events;
  uint8_t *out = encoded;
  for (;;) {
    /* Batches that are sure to fit keep the test for room out of the inner loop. */
    size_t fitting = (capacity_bytes - (size_t)(out - encoded)) / CF_EVENT_MAX_ENCODED_BYTES;
    const struct cf_event *end = next + CF_MIN(fitting, event_count - (size_t)(next - events));
    if (next == end)
      break;
#pragma GCC unroll 4
    for (; next != end; next++) {
      struct cf_event event = *next;
      uint64_t *slot = &history->last_address[event.site % CF_CODEC_SITE_SLOTS];
      out = put_site(out, &event, previous_site);
      out = put_address(out, event.address, *slot, previous_address);
      previous_address = *slot = event.address;
      previous_site = event.site;
    }
  }
  history->previous_address = previous_address;
  history->previous_site = previous_site;
  return (struct cf_encoded_size){(uint32_t)(next - events), (uint32_t)(out - encoded)};
}

/* Turns the previous event into the next, and returns its end. It may read the longest event. */
__attribute__((always_inline)) static inline const uint8_t *
get_event(uint64_t *last_address, const uint8_t *in, struct cf_event *event) {
  uint32_t code = (uint32_t)get(&in, 1);
  event->size_bytes = 0;
  if (code < WHOLE_SITE) {
    event->site += code - SITE_BIAS;
  } else {
    event->site = (uint32_t)get(&in, 4);
    if (code == SITE_AND_SIZE)
      event->size_bytes = (uint32_t)get(&in, 4);
  }

  uint64_t *slot = &last_address[event->site % CF_CODEC_SITE_SLOTS];
  unsigned form = *in & FORM_MASK;
  if (form == NEAR_SLOT) {
    event->address = *slot + (get(&in, 2) >> FORM_BITS) - NEAR_BIAS;
  } else if (form == NEAR_PREVIOUS) {
    event->address += (get(&in, 2) >> FORM_BITS) - NEAR_BIAS;
  } else if (form == FAR_SLOT) {
    event->address = *slot + (get(&in, 4) >> FORM_BITS) - FAR_BIAS;
  } else {
    in++;
    event->address = get(&in, 8);
  }
  *slot = event->address;
  return in;
}

uint32_t cf_burst_decode(const uint8_t *encoded, size_t encoded_bytes, struct cf_event *events,
                         uint32_t event_count) {
  if (!encoded_bytes)
    return 0;
  uint64_t last_address[CF_CODEC_SITE_SLOTS] = {0};
  struct cf_event event = {0};
  const uint8_t *in = encoded;
  const uint8_t *end = encoded + encoded_bytes;
  uint32_t count = 0;
  while (count < event_count && end - in >= CF_EVENT_MAX_ENCODED_BYTES) {
    in = get_event(last_address, in, &event);
    events[count++] = event;
  }
  if (count == event_count)
    return count;

  /* The last few bytes are read from a copy that has room after it. */
  uint8_t tail[2 * CF_EVENT_MAX_ENCODED_BYTES] = {0};
  memcpy(tail, in, (size_t)(end - in));
  end = tail + (end - in);
  for (in = tail; count < event_count && in < end;) {
    in = get_event(last_address, in, &event);
    if (in <= end)
      events[count++] = event;
  }
  return count;
}

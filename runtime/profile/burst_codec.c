/* An event is a tag byte and three little-endian numbers, whose lengths the tag gives:
 *
 *   bits 0-2  the address, as a difference: 0 to 6 bytes, or 8 for the value 7
 *   bit  3    from the last address of this site's slot (1), or of the previous event (0)
 *   bits 4-5  the site, as a difference from the previous site plus one: 0, 1, 2 or 4 bytes
 *   bit  6    the size: 0 or 4 bytes
 *
 * They are stored as site, address, size. Differences are zigzag-coded. Both directions move whole
 * words and then step by the length, which keeps unpredictable branches out of the loops. */
#include "profile/burst_codec.h"

#include <string.h>

enum {
  ADDRESS_MASK = 7,
  FROM_SITE_SLOT = 1 << 3,
  SITE_SHIFT = 4,
  SITE_MASK = 3,
  HAS_SIZE = 1 << 6,
};

static const uint8_t address_bytes[] = {0, 1, 2, 3, 4, 5, 6, 8};
static const uint8_t site_bytes[] = {0, 1, 2, 4};
static const uint64_t address_masks[] = {0,          0xff,         0xffff,         0xffffff,
                                         0xffffffff, 0xffffffffff, 0xffffffffffff, UINT64_MAX};
static const uint32_t site_masks[] = {0, 0xff, 0xffff, UINT32_MAX};

static uint64_t zigzag(uint64_t difference) { return difference << 1 ^ -(difference >> 63); }
static uint64_t unzigzag(uint64_t code) { return code >> 1 ^ -(code & 1); }

static uint8_t *put_site(uint8_t *out, uint32_t difference, unsigned *tag) {
  if (!difference)
    return out;
  uint32_t code = (uint32_t)zigzag((uint64_t)(int64_t)(int32_t)difference);
  unsigned length = 1 + (code > site_masks[1]) + (code > site_masks[2]);
  memcpy(out, &code, sizeof code);
  *tag |= length << SITE_SHIFT;
  return out + site_bytes[length];
}

static uint8_t *put_address(uint8_t *out, uint64_t code, unsigned *tag) {
  memcpy(out, &code, sizeof code);
  if (code > address_masks[ADDRESS_MASK - 1]) {
    *tag |= ADDRESS_MASK;
    return out + sizeof code;
  }
  /* The appended byte gives 0 a highest bit, and so a length of 0. */
  unsigned length = (unsigned)(63 - __builtin_clzll(code << 8 | 0x80)) / 8;
  *tag |= length;
  return out + length;
}

struct cf_encoded_size cf_burst_encode(struct cf_codec_history *history,
                                       const struct cf_event *events, uint32_t event_count,
                                       uint8_t *encoded, uint32_t capacity_bytes) {
  if (capacity_bytes < CF_EVENT_MAX_ENCODED_BYTES)
    return (struct cf_encoded_size){0};
  memset(history, 0, sizeof *history);
  const uint8_t *last_start = encoded + capacity_bytes - CF_EVENT_MAX_ENCODED_BYTES;
  const struct cf_event *next = events, *end = events + event_count;
  uint8_t *out = encoded;
  struct cf_event previous = {0};
  for (; next < end && out <= last_start; next++) {
    struct cf_event event = *next;
    uint64_t *slot = &history->last_address[event.site % CF_CODEC_SITE_SLOTS];
    uint64_t from_previous = zigzag(event.address - previous.address);
    uint64_t from_slot = zigzag(event.address - *slot);
    *slot = event.address;

    uint8_t *tag_byte = out++;
    unsigned tag = from_slot < from_previous ? FROM_SITE_SLOT : 0;
    out = put_site(out, event.site - previous.site - 1, &tag);
    out = put_address(out, from_slot < from_previous ? from_slot : from_previous, &tag);
    if (event.size_bytes) {
      memcpy(out, &event.size_bytes, sizeof event.size_bytes);
      out += sizeof event.size_bytes;
      tag |= HAS_SIZE;
    }
    *tag_byte = (uint8_t)tag;
    previous = event;
  }
  return (struct cf_encoded_size){(uint32_t)(next - events), (uint32_t)(out - encoded)};
}

/* Turns the previous event into the next, and returns its end. It may read the longest event. */
static inline const uint8_t *get_event(struct cf_codec_history *history, const uint8_t *in,
                                       struct cf_event *event) {
  unsigned tag = *in++;
  unsigned site_length = tag >> SITE_SHIFT & SITE_MASK, address_length = tag & ADDRESS_MASK;

  uint32_t site_code;
  memcpy(&site_code, in, sizeof site_code);
  in += site_bytes[site_length];
  event->site += 1 + (uint32_t)unzigzag(site_code & site_masks[site_length]);

  uint64_t address_code;
  memcpy(&address_code, in, sizeof address_code);
  in += address_bytes[address_length];
  uint64_t *slot = &history->last_address[event->site % CF_CODEC_SITE_SLOTS];
  uint64_t slot_address = *slot;
  event->address = (tag & FROM_SITE_SLOT ? slot_address : event->address) +
                   unzigzag(address_code & address_masks[address_length]);
  *slot = event->address;

  event->size_bytes = 0;
  if (tag & HAS_SIZE) {
    memcpy(&event->size_bytes, in, sizeof event->size_bytes);
    in += sizeof event->size_bytes;
  }
  return in;
}

uint32_t cf_burst_decode(const uint8_t *encoded, size_t encoded_bytes, struct cf_event *events,
                         uint32_t event_count) {
  if (!encoded_bytes)
    return 0;
  struct cf_codec_history history = {0};
  struct cf_event event = {0};
  const uint8_t *in = encoded, *end = encoded + encoded_bytes;
  uint32_t count = 0;
  while (count < event_count && end - in >= CF_EVENT_MAX_ENCODED_BYTES) {
    in = get_event(&history, in, &event);
    events[count++] = event;
  }
  if (count == event_count)
    return count;

  /* The last few bytes are read from a copy that has room after it. */
  uint8_t tail[2 * CF_EVENT_MAX_ENCODED_BYTES] = {0};
  memcpy(tail, in, (size_t)(end - in));
  end = tail + (end - in);
  for (in = tail; count < event_count && in < end;) {
    in = get_event(&history, in, &event);
    if (in <= end)
      events[count++] = event;
  }
  return count;
}

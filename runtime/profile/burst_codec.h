/* A burst's events as a profile holds them: each as its difference from earlier ones. */
#ifndef CF_PROFILE_BURST_CODEC_H
#define CF_PROFILE_BURST_CODEC_H

#include "cachefrag_abi.h"

#include <stddef.h>
#include <stdint.h>

/* Every event takes at least one byte, so encoded_bytes bounds a true event_count. */
#define CF_EVENT_MAX_ENCODED_BYTES 18

#define CF_CODEC_SITE_SLOTS 1024

/* What the events so far predict. It is all zeros at the start of a burst. */
struct cf_codec_history {
  uint64_t previous_address;
  uint32_t previous_site;
  uint64_t last_address[CF_CODEC_SITE_SLOTS]; /* by site, modulo the slots */
};

struct cf_encoded_size {
  uint32_t event_count, size_bytes;
};

/* Encodes as many as fit of a burst's next events. Async-signal-safe. */
struct cf_encoded_size cf_burst_encode(struct cf_codec_history *history,
                                       const struct cf_event *events, uint32_t event_count,
                                       uint8_t *encoded, uint32_t capacity_bytes);

/* Decodes up to event_count events and returns how many there were. Any bytes are safe to give it;
 * the caller checks the sites. */
uint32_t cf_burst_decode(const uint8_t *encoded, size_t encoded_bytes, struct cf_event *events,
                         uint32_t event_count);

#endif

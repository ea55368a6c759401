#include "profile/burst_codec.h"
#include "support/numbers.h"
#include "unit.h"

#include <stdlib.h>

enum { EVENT_COUNT = 5000, ROOM_BYTES = EVENT_COUNT * CF_EVENT_MAX_ENCODED_BYTES };

static struct cf_codec_history history;
static struct cf_event events[EVENT_COUNT], decoded[EVENT_COUNT];
static uint8_t encoded[ROOM_BYTES];

/* Near a power of two of any size, on either side of zero. */
static uint64_t random_step(uint64_t *seed) {
  uint64_t step = (UINT64_C(1) << cf_random_below(seed, 64)) + cf_random_below(seed, 5) - 2;
  return cf_random_below(seed, 2) ? step : -step;
}

static void make_events(uint64_t seed) {
  struct cf_event event = {0};
  for (int i = 0; i < EVENT_COUNT; i++) {
    event.address += random_step(&seed);
    event.site += (uint32_t)random_step(&seed);
    event.size_bytes = cf_random_below(&seed, 8) ? 0 : (uint32_t)random_step(&seed);
    events[i] = event;
  }
}

static struct cf_encoded_size encode(uint32_t first, uint32_t count, uint32_t at, uint32_t room) {
  if (!first)
    history = (struct cf_codec_history){0};
  return cf_burst_encode(&history, events + first, count, encoded + at, room);
}

/* From a copy of exactly this size, so that a sanitizer sees any read past it. */
static uint32_t decode(size_t size_bytes) {
  uint8_t *copy = malloc(size_bytes);
  assert_non_null(copy);
  memcpy(copy, encoded, size_bytes);
  uint32_t count = cf_burst_decode(copy, size_bytes, decoded, EVENT_COUNT);
  free(copy);
  return count;
}

TEST(events_survive_in_batches_of_any_size) {
  for (uint64_t seed = 1; seed <= 20; seed++) {
    make_events(seed);
    uint32_t size_bytes = 0;
    uint64_t batch_seed = seed;
    for (uint32_t first = 0, count; first < EVENT_COUNT; first += count) {
      count = 1 + cf_random_below(&batch_seed, CF_MIN(300, EVENT_COUNT - first));
      struct cf_encoded_size size = encode(first, count, size_bytes, ROOM_BYTES - size_bytes);
      assert_int_equal(size.event_count, count);
      size_bytes += size.size_bytes;
    }
    assert_int_equal(decode(size_bytes), EVENT_COUNT);
    assert_memory_equal(decoded, events, sizeof events);
  }
}

TEST(saved_bytes_keep_their_meaning) {
  static const uint8_t saved[] = {
      128, 0x00, 0xc0,                                     /* site 1, near its slot */
      128, 0x03, 0x00, 0x00, 0x00, 0x00, 0x00, 0x70, 0, 0, /* site 2, a whole address */
      254, 0x00, 0x01, 0x00, 0x00, 0x21, 0x80,             /* site 256, near the previous */
      255, 0x01, 0x00, 0x00, 0x00, 24,   0,    0,    0, 0x02, 0x00, 0x10, 0x80, /* sized, far */
  };
  const struct cf_event meant[] = {
      {0x1000, 1, 0}, {0x700000000000, 2, 0}, {0x700000000008, 256, 0}, {0x41000, 1, 24}};
  assert_int_equal(cf_burst_decode(saved, sizeof saved, decoded, EVENT_COUNT), CF_LENGTH(meant));
  assert_memory_equal(decoded, meant, sizeof meant);
}

TEST(a_sweep_takes_three_bytes_an_event) {
  for (uint32_t i = 0; i < EVENT_COUNT; i++)
    events[i] = (struct cf_event){.address = ((i % 4 + 1ULL) << 40) + 8ULL * i, .site = i % 4};
  assert_in_range(encode(0, EVENT_COUNT, 0, ROOM_BYTES).size_bytes, 0, 3 * EVENT_COUNT + 32);
}

TEST(encoding_stops_where_the_room_ends) {
  make_events(1);
  for (uint32_t room = 0; room < 200; room++) {
    encoded[room] = 0xa5;
    struct cf_encoded_size size = encode(0, EVENT_COUNT, 0, room);
    assert_int_equal(encoded[room], 0xa5);
    assert_in_range(room - size.size_bytes, 0, CF_EVENT_MAX_ENCODED_BYTES - 1);
    assert_int_equal(cf_burst_decode(encoded, size.size_bytes, decoded, EVENT_COUNT),
                     size.event_count);
  }
}

TEST(cut_bytes_give_only_whole_events) {
  make_events(2);
  encode(0, EVENT_COUNT, 0, ROOM_BYTES);
  for (size_t size_bytes = 1; size_bytes < 300; size_bytes++) {
    uint32_t count = decode(size_bytes);
    assert_true(count >= size_bytes / CF_EVENT_MAX_ENCODED_BYTES);
    assert_memory_equal(decoded, events, count * sizeof *events);
  }
}

TEST(any_bytes_are_safe) {
  uint64_t seed = 3;
  for (size_t size_bytes = 1; size_bytes < 500; size_bytes++) {
    for (size_t i = 0; i < size_bytes; i++)
      encoded[i] = (uint8_t)(cf_random_below(&seed, 2) ? 0xff : cf_random(&seed));
    assert_in_range(decode(size_bytes), 0, size_bytes / 3);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(events_survive_in_batches_of_any_size),
      cmocka_unit_test(saved_bytes_keep_their_meaning),
      cmocka_unit_test(a_sweep_takes_three_bytes_an_event),
      cmocka_unit_test(encoding_stops_where_the_room_ends),
      cmocka_unit_test(cut_bytes_give_only_whole_events),
      cmocka_unit_test(any_bytes_are_safe),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

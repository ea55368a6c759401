/* Saturating sums, logarithms, roots, hashes, seeded random numbers, and numbers as bytes. */
#ifndef CF_SUPPORT_NUMBERS_H
#define CF_SUPPORT_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define CF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CF_MAX(a, b) ((a) > (b) ? (a) : (b))
#define CF_LENGTH(array) (sizeof(array) / sizeof *(array))

/* -1, 0 or 1, for comparison functions. */
#define CF_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define CF_GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t cf_add_saturating(uint64_t a, uint64_t b) {
  uint64_t sum;
  return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t cf_multiply_saturating(uint64_t a, uint64_t b) {
  uint64_t product;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t cf_round_up(uint64_t value, uint64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

static inline bool cf_is_power_of_two(uint64_t value) { return value && !(value & (value - 1)); }

/* floor(log2(value)), and 0 for 0. */
static inline uint32_t cf_floor_log2(uint64_t value) {
  return value ? 63 - (uint32_t)__builtin_clzll(value) : 0;
}

/* An estimate, rounded to the nearest count that can be stored. */
static inline uint64_t cf_whole_number(double estimate) {
  if (!(estimate > 0))
    return 0;
  return estimate < 0x1p63 ? (uint64_t)(estimate + 0.5) : UINT64_C(1) << 63;
}

/* Rounded down. The runtime does not link libm. */
static inline uint64_t cf_square_root(double value) {
  uint64_t root = 0;
  for (uint64_t bit = UINT64_C(1) << 62; bit; bit >>= 1)
    if ((double)(root | bit) * (double)(root | bit) <= value)
      root |= bit;
  return root;
}

/* A bijection that spreads every input bit over the result. */
static inline uint64_t cf_mix(uint64_t value) {
  value = (value ^ (value >> 32)) * CF_GOLDEN_RATIO;
  value = (value ^ (value >> 29)) * CF_GOLDEN_RATIO;
  return value ^ (value >> 32);
}

/* Saved profiles hold its results, so it must never change. */
static inline uint64_t cf_hash_bytes(const void *bytes, size_t size_bytes) {
  const char *next = (const char *)bytes;
  uint64_t hash = size_bytes;
  uint64_t word;
  for (; size_bytes >= sizeof word; size_bytes -= sizeof word, next += sizeof word) {
    memcpy(&word, next, sizeof word);
    hash = ((hash << 23 | hash >> 41) ^ word) * CF_GOLDEN_RATIO;
  }
  word = 0;
  if (size_bytes)
    memcpy(&word, next, size_bytes);
  return cf_mix(cf_mix(hash) ^ word);
}

static inline uint64_t cf_hash_text(const char *text) { return cf_hash_bytes(text, strlen(text)); }

/* For text whose length an input file chooses, where the time must stay bounded. */
static inline uint64_t cf_hash_text_prefix(const char *text, size_t max_bytes) {
  return cf_hash_bytes(text, strnlen(text, max_bytes));
}

static inline uint64_t cf_random(uint64_t *state) { return cf_mix(*state += CF_GOLDEN_RATIO); }

static inline uint32_t cf_random_below(uint64_t *state, uint32_t bound) {
  return (uint32_t)((cf_random(state) >> 32) * bound >> 32);
}

/* Unsigned LEB128: seven bits to a byte, lowest first, and the top bit set in all but the last. */
enum { CF_LEB128_BITS = 7, CF_LEB128_MORE = 1 << CF_LEB128_BITS, CF_LEB128_MAX_BYTES = 10 };

/* Moves `*next` past the number. False where that is too long, or cut short by `end`. */
static inline bool cf_read_leb128(const uint8_t **next, const uint8_t *end, uint64_t *number) {
  *number = 0;
  for (unsigned shift = 0; *next != end && shift < 64; shift += CF_LEB128_BITS) {
    uint8_t byte = *(*next)++;
    *number |= (uint64_t)(byte % CF_LEB128_MORE) << shift;
    if (__builtin_expect(byte < CF_LEB128_MORE, 1))
      return true;
  }
  return false;
}

/* Returns the end of what it wrote. */
static inline uint8_t *cf_write_leb128(uint8_t *next, uint64_t number) {
  for (; number >= CF_LEB128_MORE; number >>= CF_LEB128_BITS)
    *next++ = (uint8_t)(number | CF_LEB128_MORE);
  *next++ = (uint8_t)number;
  return next;
}

#endif

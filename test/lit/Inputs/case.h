/* For programs whose counts and misses are known in advance. */
#ifndef CF_TEST_CASE_H
#define CF_TEST_CASE_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* The compiler must assume that this reads and writes whatever the pointer reaches. */
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

/* Runs a statement so that none of its accesses can be merged with the next round's. */
#define REPEAT(times, pointer, ...)                                                                \
  for (long repeat_ = 0; repeat_ < (times); repeat_++) {                                           \
    KEEP(pointer);                                                                                 \
    __VA_ARGS__;                                                                                   \
    KEEP(pointer);                                                                                 \
  }

/* The next of a repeatable sequence of indices below `bound`, by Knuth's MMIX generator. */
static inline size_t next_index(uint64_t *state, size_t bound) {
  const uint64_t multiplier = 6364136223846793005ULL;
  const uint64_t increment = 1442695040888963407ULL;
  *state = *state * multiplier + increment;
  return (size_t)(*state >> 33) % bound;
}

/* A zeroed array that starts on a 64-byte line, and is never freed. */
static inline void *line_aligned(size_t count, size_t element_bytes) {
  char *block = (char *)calloc(1, count * element_bytes + 64);
  return block + (64 - (uintptr_t)block % 64) % 64;
}

#endif

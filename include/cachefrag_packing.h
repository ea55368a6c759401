/* How a unit's tables (cachefrag_abi.h) are packed into programs and profiles. Only the reader
 * needs them, so they are made small. pass/table_packing.cpp packs, and runtime/profile/read
 * unpacks.
 *
 * 1. Each value of each row is coded as an unsigned LEB128 number, and appended to one of several
 *    streams, so that like values lie together.
 * 2. The streams are cut into fragments. A part holds some fragments, each as the stream's number,
 *    the count of bytes, and those bytes. Joining the fragments of all parts, in order, gives the
 *    streams again, so the cuts are the writer's choice.
 * 3. Each part is compressed as a raw Deflate stream, and escaped so that it is a C string.
 *
 * Linkers keep one copy of equal strings. So what many units repeat, such as a struct from a
 * header, gets a part of its own, and lies in the program once.
 *
 * Stream 0 says how the rows are coded, so a reader can skip tables and members that it does not
 * know. It holds the count of tables, and for each its cf_table_flag and its layout; then the count
 * of kinds of fact, and a layout for each. A layout is a count of columns, and for each column the
 * members of cf_column. Stream 1 holds the unit's directory and main file, and each table's count
 * of rows. The tables are coded one after another.
 *
 * The layout of CF_TABLE_FACTS has two columns, for a row's kind and its count. The operands, or
 * the bytes of a string, follow the layout of that kind, whose last column serves any further
 * ones. The layout of kind 0 serves the kinds that have none. */
#ifndef CACHEFRAG_PACKING_H
#define CACHEFRAG_PACKING_H

#include <stdint.h>

enum { CF_STREAM_LAYOUTS, CF_STREAM_COUNTS };

/* In a part, the bytes 0 and 1 are each written as this byte, followed by themselves plus 1. */
enum { CF_PART_ESCAPE = 1 };

enum cf_coding {
  CF_CODING_PLAIN,
  CF_CODING_TEXT,     /* a cf_abi_string, as the string itself and its NUL */
  CF_CODING_PLUS_ONE, /* modulo 2^32, which makes CF_NONE and -1 small */
  /* These two code 0 as 0, and as 1 a value that is one above all earlier ones. */
  CF_CODING_NEAR,  /* any other as 2 plus its distance from the last, with the sign in bit 0 */
  CF_CODING_INDEX, /* the last again as 2, and any other as 2 plus itself */
  /* For ranges that follow one another. */
  CF_CODING_START,  /* less the sum of the earlier lengths */
  CF_CODING_LENGTH, /* plain, and added to that sum */
  CF_CODING_COUNT
};

struct cf_column {
  uint8_t stream;
  uint8_t width_bytes; /* in the row, up to 8; a fact's operands have none */
  uint8_t coding;      /* cf_coding */
  uint8_t history;     /* columns with the same number see each other's values as earlier ones */
};

/* What a coding remembers. It starts as zeros. */
struct cf_history {
  uint64_t last, highest;
};

static inline void cf_remember(struct cf_history *history, uint64_t value) {
  if (value)
    history->last = value;
  if (value > history->highest)
    history->highest = value;
}

/* Not for CF_CODING_TEXT. With NEAR and INDEX, values must be below 2^62. */
static inline uint64_t cf_encode_value(uint8_t coding, struct cf_history *history, uint64_t value) {
  struct cf_history before = *history;
  if (coding == CF_CODING_LENGTH)
    history->last += value;
  if (coding == CF_CODING_START)
    return value - before.last;
  if (coding == CF_CODING_PLUS_ONE)
    return (uint32_t)(value + 1);
  if ((coding != CF_CODING_NEAR && coding != CF_CODING_INDEX) || value == 0)
    return value;
  cf_remember(history, value);
  if (value == before.highest + 1)
    return 1;
  if (coding == CF_CODING_INDEX)
    return value == before.last ? 2 : 2 + value;
  return 2 + (value < before.last ? 2 * (before.last - value) - 1 : 2 * (value - before.last));
}

static inline uint64_t cf_decode_value(uint8_t coding, struct cf_history *history, uint64_t code) {
  if (coding == CF_CODING_LENGTH)
    history->last += code;
  if (coding == CF_CODING_START)
    return code + history->last;
  if (coding == CF_CODING_PLUS_ONE)
    return (uint32_t)(code - 1);
  if ((coding != CF_CODING_NEAR && coding != CF_CODING_INDEX) || code == 0)
    return code;
  uint64_t value = history->highest + 1;
  if (code > 1 && coding == CF_CODING_INDEX)
    value = code == 2 ? history->last : code - 2;
  else if (code > 1)
    value = code % 2 ? history->last - (code - 1) / 2 : history->last + (code - 2) / 2;
  cf_remember(history, value);
  return value;
}

#endif

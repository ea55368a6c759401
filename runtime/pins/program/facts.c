#include "pins/program/facts.h"

#include "support/numbers.h"

enum { DIGIT_BITS = 7, MORE_DIGITS = 1 << DIGIT_BITS };

static bool read_long_number(struct cf_facts *rest, uint64_t *number) {
  *number = 0;
  for (unsigned shift = 0; rest->size_bytes && shift < 64; shift += DIGIT_BITS) {
    uint8_t digit = *rest->bytes++;
    rest->size_bytes--;
    *number |= (uint64_t)(digit % MORE_DIGITS) << shift;
    if (digit < MORE_DIGITS)
      return true;
  }
  return false;
}

static inline bool read_number(struct cf_facts *rest, uint64_t *number) {
  if (!rest->size_bytes || *rest->bytes >= MORE_DIGITS)
    return read_long_number(rest, number);
  *number = *rest->bytes++;
  rest->size_bytes--;
  return true;
}

static bool read_row(struct cf_facts *rest, struct cf_fact *fact) {
  if (fact->kind != CF_FACT_STRING)
    memset(fact->operands, 0, fact->count * sizeof *fact->operands);
  uint64_t count = 0;
  fact->count = 0;
  if (!read_number(rest, &fact->kind) || !read_number(rest, &count) || count > rest->size_bytes)
    return false;
  if (fact->kind == CF_FACT_STRING) {
    fact->text = (const char *)rest->bytes;
    fact->count = count;
    *rest = (struct cf_facts){rest->bytes + count, rest->size_bytes - count};
    return true;
  }
  for (uint64_t operand = 0; count; count--) {
    if (!read_number(rest, &operand))
      return false;
    if (fact->count < CF_MAX_OPERANDS)
      fact->operands[fact->count++] = operand;
  }
  return true;
}

const struct cf_fact *cf_next_fact(struct cf_fact_reader *reader) {
  struct cf_fact *fact = &reader->fact;
  struct cf_facts rest = reader->rest; /* a copy can stay in registers */
  while (read_row(&rest, fact)) {
    reader->rest = rest;
    if (fact->kind != CF_FACT_PLACE)
      return fact;
    fact->line = (uint32_t)fact->operands[0];
    if (fact->operands[1])
      fact->file = (uint32_t)fact->operands[1];
  }
  return NULL;
}

#include "pins/program/facts.h"

#include "support/numbers.h"

static inline bool read_number(struct cf_facts *rest, uint64_t *number) {
  const uint8_t *end = rest->bytes + rest->size_bytes;
  bool is_read = cf_read_leb128(&rest->bytes, end, number);
  rest->size_bytes = (size_t)(end - rest->bytes);
  return is_read;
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
  while (rest.size_bytes && read_row(&rest, fact)) {
    reader->rest = rest;
    if (fact->kind != CF_FACT_PLACE)
      return fact;
    fact->line = (uint32_t)fact->operands[0];
    if (fact->operands[1])
      fact->file = (uint32_t)fact->operands[1];
  }
  return NULL;
}

/* Reads the rows of cachefrag_facts.h. They may come from a damaged file, so nothing is trusted. */
#ifndef CF_PINS_PROGRAM_FACTS_H
#define CF_PINS_PROGRAM_FACTS_H

#include "cachefrag_facts.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of one unit. */
struct cf_facts {
  const uint8_t *bytes;
  size_t size_bytes;
};

/* Operands past these are dropped; the plugin writes no more. */
enum { CF_MAX_OPERANDS = 40 };

struct cf_fact {
  uint64_t kind; /* cf_fact_kind */
  uint64_t count;
  uint64_t operands[CF_MAX_OPERANDS]; /* 0 from `count` on */
  const char *text;                   /* of a string; not NUL-terminated */
  uint32_t file, line;                /* from the last CF_FACT_PLACE */
};

/* Starts as {.rest = facts}. */
struct cf_fact_reader {
  struct cf_facts rest;
  struct cf_fact fact;
};

/* The next row, valid until the next call. Null at the end, or at a row that is cut short. */
const struct cf_fact *cf_next_fact(struct cf_fact_reader *reader);

#endif

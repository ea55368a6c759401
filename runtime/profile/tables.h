/* A unit's tables, checked and with their types. */
#ifndef CF_PROFILE_TABLES_H
#define CF_PROFILE_TABLES_H

#include "profile/profile.h"

struct cf_tables {
  const struct cf_abi_tables *header;
  const char *strings;
  const cf_abi_string *arguments;
  const struct cf_abi_source *sources;
  const struct cf_abi_place *places;
  const struct cf_abi_struct *structs;
  const struct cf_abi_member *members;
  const struct cf_abi_field *fields;
  const struct cf_abi_pin *pins;
  const struct cf_abi_run *runs;
  const struct cf_abi_term *terms;
  const struct cf_abi_use *uses;
  const struct cf_abi_site *sites;
  uint32_t counts[CF_TABLE_COUNT];
};

/* What the header's hash must be; its size_bytes must be readable. */
uint64_t cf_tables_hash(const struct cf_abi_tables *header);

/* Returns null if every index and string in the tables can be followed, else what is wrong. Pins
 * are not checked against their structs, which another unit may describe. */
const char *cf_tables_open(struct cf_tables *tables, const struct cf_abi_tables *header);

/* CF_NONE gives an unknown place. */
struct cf_place cf_tables_place(const struct cf_tables *tables, uint32_t place);

#endif

/* A unit's tables, checked, and with this version's rows whichever version wrote them. */
#ifndef CF_PROFILE_READ_TABLES_H
#define CF_PROFILE_READ_TABLES_H

#include "profile/profile.h"
#include "profile/read/unpack.h"

struct cf_tables {
  struct cf_abi_tables header; /* its offsets and row sizes are those of the saved bytes */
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
  const uint64_t *traced_functions;
  const uint8_t *facts;
  const struct cf_abi_pin *edit_limits;
  const struct cf_abi_export *exports;
  uint32_t counts[CF_TABLE_COUNT];
  uint32_t unknown_required_table; /* CF_NONE, unless the unit needs a newer reader */
};

/* What the header's hash must be; its size_bytes must be readable. */
uint64_t cf_tables_hash(const struct cf_abi_tables *header);

/* Returns null if every index and string in the tables can be followed, else what is wrong. Pins
 * are not checked against their structs, which another unit may describe. `saved` is the body of
 * a chunk of that kind, at least as long as a cf_tables_v1. Unless it is packed, it must outlast
 * the result. */
const char *cf_tables_open(struct cf_arena *arena, struct cf_part_cache *cache,
                           struct cf_tables *tables, const void *saved,
                           enum cf_chunk_kind chunk_kind);

/* CF_NONE gives an unknown place. */
struct cf_place cf_tables_place(const struct cf_tables *tables, uint32_t place);

#endif

/* Turns a unit's packed tables (cachefrag_packing.h) back into rows. */
#ifndef CF_PROFILE_READ_UNPACK_H
#define CF_PROFILE_READ_UNPACK_H

#include "cachefrag_abi.h"
#include "support/map.h"

#include <stdbool.h>

/* The small parts that have been decompressed, since units share many. It starts with an empty
 * scratch arena, which its owner releases. */
struct cf_part_cache {
  struct cf_arena arena;
  struct cf_map indices; /* by the hash of the compressed bytes */
  struct cf_cached_part *parts;
  uint32_t part_count;
};

struct cf_unpacked_tables {
  struct cf_abi_tables header; /* without offsets */
  const void *rows[CF_TABLE_COUNT];
  uint32_t unknown_required_table; /* CF_NONE, unless the unit needs a newer reader */
};

/* `saved` has the form that profiles hold, and its size_bytes must be readable. The rows lie in the
 * arena, and are not checked. False if the packing is damaged. */
bool cf_unpack_tables(struct cf_arena *arena, struct cf_part_cache *cache,
                      const struct cf_packed_tables *saved, struct cf_unpacked_tables *tables);

#endif

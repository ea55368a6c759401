/* Turns a unit's packed tables (cachefrag_packing.h) back into rows. */
#ifndef CF_PROFILE_READ_UNPACK_H
#define CF_PROFILE_READ_UNPACK_H

#include "cachefrag_abi.h"
#include "support/arena.h"

#include <stdbool.h>

struct cf_unpacked_tables {
  struct cf_abi_tables header; /* without offsets */
  const void *rows[CF_TABLE_COUNT];
  uint32_t unknown_required_table; /* CF_NONE, unless the unit needs a newer reader */
};

/* `saved` has the form that profiles hold, and its size_bytes must be readable. The rows lie in the
 * arena, and are not checked. False if the packing is damaged. */
bool cf_unpack_tables(struct cf_arena *arena, const struct cf_packed_tables *saved,
                      struct cf_unpacked_tables *tables);

#endif

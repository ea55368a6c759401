/* What the reader accepts; docs/internals/profile-format.md lists the same figures. */
#ifndef CF_PROFILE_READ_INPUT_LIMITS_H
#define CF_PROFILE_READ_INPUT_LIMITS_H

#include <stdint.h>

#define CF_MAX_FILE_BYTES (UINT64_C(64) << 30)
#define CF_MAX_CHUNK_BYTES (UINT32_C(1) << 30)
#define CF_MAX_STRUCT_BYTES (UINT64_C(1) << 60)
#define CF_MAX_BURST_EVENTS (UINT32_C(1) << 22)
#define CF_MAX_STACK_FRAMES UINT32_C(1024)

/* The kinds of table, and of fact, in a unit's packed tables. */
#define CF_MAX_PACKED_KINDS 1024U

/* Of one process; any more are left out. */
#define CF_MAX_LARGE_BLOCKS UINT32_C(4096)
#define CF_MAX_REGIONS UINT32_C(128)

/* Over all the different units that are read together. */
#define CF_MAX_SITES (UINT32_C(1) << 30)

/* Beyond this, only a sample of the bursts is kept. */
#define CF_MAX_KEPT_BURST_BYTES (UINT64_C(256) << 20)

/* How many times over the rows of a unit's table may be referred to by ranges. */
#define CF_MAX_ROW_REUSE 64U

#endif

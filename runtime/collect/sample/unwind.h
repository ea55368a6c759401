/* From copies of stacks to frames. */
#ifndef CF_COLLECT_SAMPLE_UNWIND_H
#define CF_COLLECT_SAMPLE_UNWIND_H

#include "cachefrag_abi.h"
#include "collect/system/cpu.h"
#include "collect/system/options.h"
#include "profile/format.h"
#include "support/arena.h"

enum {
  CF_SNAPSHOT_COUNT = 256,
  CF_STACK_COPY_BYTES = 8000,
  CF_MAX_FRAMES = 32,
  CF_MAX_MODULES = 64,
};

/* It holds the host's data, so it never leaves the process. */
struct cf_snapshot {
  uint64_t registers[CF_REGISTER_COUNT];
  uint64_t thunk; /* see cf_check: the frames up to this return address are the runtime's */
  /* These tell whether the code that was running is still loaded. */
  const struct cf_packed_tables *tables;
  uint64_t tables_hash;
  uint32_t copied_bytes;
  char stack_copy[CF_STACK_COPY_BYTES]; /* from the stack pointer up */
};

struct cf_unwound_module {
  struct cf_module_chunk header;
  char path[CF_PATH_BYTES];
};

struct cf_unwound_stack {
  struct cf_stack_chunk header; /* only its frame_count is set */
  struct cf_stack_frame frames[CF_MAX_FRAMES];
};

struct cf_unwound {
  struct cf_unwound_stack stacks[CF_SNAPSHOT_COUNT];
  struct cf_unwound_module modules[CF_MAX_MODULES];
  uint32_t module_count;
};

/* Unwinds CF_SNAPSHOT_COUNT snapshots, of which any may be null. A stack has no frames where it
 * cannot be unwound, as in a static program or without libunwind. Returns null if the attempt
 * itself failed. */
struct cf_unwound *cf_unwind(struct cf_arena *arena, const struct cf_snapshot *const *snapshots);

#endif

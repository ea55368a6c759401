/* The saved profile: a header and a sequence of chunks, little-endian, each a multiple of 8 bytes.
 * A live process keeps it mapped and updates it in place.
 *
 * A chunk's payload is a head, which is one of the structs below, and then a body. The format can
 * grow without a new version: add a kind of chunk, or a member at the end of a head. A reader skips
 * what it does not know and takes a missing member as 0; so 0 must mean what older files meant. */
#ifndef CF_PROFILE_FORMAT_H
#define CF_PROFILE_FORMAT_H

#include "cachefrag_abi.h"
#include "profile/census_format.h"

#include <stddef.h>
#include <stdint.h>

#define CF_FORMAT_MAGIC "CACHEFRG"
#define CF_FORMAT_VERSION 2U

struct cf_file_header {
  char magic[8];
  uint32_t version;
  uint32_t reserved;
  /* This header and every complete chunk. A shorter file is truncated; the rest is unused. */
  uint64_t used_bytes;
};

enum cf_chunk_kind {
  CF_CHUNK_PADDING,   /* nothing */
  CF_CHUNK_PROCESS,   /* cf_process_chunk; the chunks up to the next one belong to it */
  CF_CHUNK_TABLES_V1, /* as CF_CHUNK_TABLES, but cf_tables_v1 */
  CF_CHUNK_UNIT,      /* cf_unit_chunk, after the tables that it names */
  CF_CHUNK_COUNTERS,  /* uint64_t[]; all of a process's are added element-wise, modulo 2^64 */
  CF_CHUNK_BURST,     /* cf_burst_chunk, then the encoded events, then unused room */
  CF_CHUNK_MODULE,    /* cf_module_chunk, then the NUL-terminated path */
  CF_CHUNK_STACK,     /* cf_stack_chunk, then cf_stack_frame[frame_count], innermost first */
  CF_CHUNK_TABLES,    /* cf_abi_tables; it serves every later process of the file too */
  /* The census of the heap. */
  CF_CHUNK_HEAP,          /* cf_heap_chunk */
  CF_CHUNK_HEAP_STRUCT,   /* cf_heap_struct_chunk */
  CF_CHUNK_HEAP_SITE,     /* cf_heap_site_chunk, after the tables that it names */
  CF_CHUNK_HEAP_BLOCKS,   /* cf_heap_block[] */
  CF_CHUNK_REGION,        /* cf_region_chunk */
  CF_CHUNK_PACKED_TABLES, /* as CF_CHUNK_TABLES, but cf_packed_tables */
  CF_CHUNK_RUN_COUNTS,    /* cf_run_counts_chunk, after the tables that it names; then uint64_t[] */
  CF_CHUNK_KIND_COUNT
};

/* Added to a kind: a reader that does not know the kind must refuse the file. */
#define CF_CHUNK_REQUIRED 0x8000U

struct cf_chunk_header {
  uint16_t kind;
  uint16_t head_bytes;    /* a multiple of 8; in version 1 it is 0, and follows from the kind */
  uint32_t payload_bytes; /* the head and the body; a multiple of 8 */
};

/* Whole chunks, one after another, in memory. */
struct cf_chunk_span {
  const void *chunks;
  size_t size_bytes;
};

/* Version 1's cf_abi_tables. Its tables are the first twelve, with rows of fixed sizes. */
#define CF_TABLE_COUNT_V1 12

struct cf_tables_v1 {
  uint64_t hash;
  uint32_t size_bytes, counter_count;
  cf_abi_string directory, main_file;
  struct {
    uint32_t offset_bytes, count;
  } tables[CF_TABLE_COUNT_V1];
};

enum cf_process_flag {
  CF_PROCESS_EXITED = 1 << 0,     /* it reached the exit hook: not killed, and not still running */
  CF_PROCESS_INCOMPLETE = 1 << 1, /* the file could not grow: bursts or counts are missing */
  CF_PROCESS_NO_CLOCK = 1 << 2,   /* it could not time loads, or not to its end */
  CF_PROCESS_OWN_CACHE = 1 << 3,  /* no option set the L1 cache's size or ways */
};

/* At this precision, the bursts of two processes still fit in CF_MAX_KEPT_BURST_BYTES. */
enum { CF_MAX_PRECISION = 8 };

struct cf_process_chunk {
  uint32_t pid;
  uint32_t flags; /* cf_process_flag */
  /* The L1 data cache of the profiled machine, or as the options set it. */
  uint32_t line_bytes, cache_bytes, cache_ways;
  uint32_t precision;          /* the option of that name; 0 means 1 */
  char program[64];            /* NUL-terminated */
  uint32_t l2_bytes, l3_bytes; /* of the profiled machine; 0 where unknown */
  uint64_t user_ns; /* the user CPU time of the sampled work so far; 0 where loads are not timed */
};

enum cf_unit_flag { CF_UNIT_IN_SHARED_LIBRARY = 1 << 0 };

struct cf_unit_chunk {
  uint64_t tables_hash;
  uint32_t first_counter; /* index into the process's counters */
  uint32_t first_site;
  uint32_t flags; /* cf_unit_flag; version 1 ends before it */
  uint32_t reserved;
};

/* How often each run of a unit ran, in processes whose counters a merge has left out. */
struct cf_run_counts_chunk {
  uint64_t tables_hash;
  uint32_t flags; /* cf_unit_flag */
  uint32_t reserved;
  uint64_t unsampled_use_count; /* uses of fields by those of them that took no samples */
};

/* Consecutive accesses of one thread. Work is the number of accesses that instrumented code expects
 * to have made. A chunk whose event_count is 0, or whose checksum is wrong because it was being
 * rewritten, holds no burst. */
struct cf_burst_chunk {
  uint64_t checksum;         /* cf_hash_bytes of the encoded events */
  uint64_t start_ns, end_ns; /* monotonic clock */
  uint64_t ready_ns;         /* since then the thread had been runnable and about to start it */
  uint64_t awake_ns;         /* since then, and up to its end, the thread never chose to wait */
  uint64_t idle_ns;          /* the time during it that the thread was off the CPU */
  uint64_t traced_work;      /* the work done during the burst */
  uint64_t represented_work; /* the work that it stands for, its own included */
  uint32_t thread;           /* numbered from 0 in order of appearance, never reused */
  uint32_t round;            /* bursts of one round were asked of all threads at one moment */
  uint32_t event_count;
  uint32_t encoded_bytes;
  /* Ticks of the processor's clock from start_ns to end_ns, or 0. If it is set, some events of
   * sites with a fixed size carry a timing in place of their size (cachefrag_timing.h). */
  uint64_t clock_ticks;
  /* What CF_PACE_WORK took at full speed, just before the burst and just after; 0 where unknown. */
  uint32_t pace_before_ticks, pace_after_ticks;
};

enum { CF_PACE_WORK = 1024 };

/* No more threads than this give a burst in one round. */
enum { CF_MAX_THREADS_PER_ROUND = 16 };

#define CF_BUILD_ID_MAX_BYTES 32

/* An executable or shared library that a stack passes through. Modules are numbered in order. */
struct cf_module_chunk {
  uint8_t build_id[CF_BUILD_ID_MAX_BYTES];
  uint32_t build_id_bytes;
  uint32_t reserved;
};

/* The call stack of one thread at a moment when it ran the function that starts at function_site.
 */
struct cf_stack_chunk {
  uint32_t function_site; /* process-wide */
  uint32_t thread;
  uint32_t times_seen;
  uint32_t frame_count;
};

struct cf_stack_frame {
  uint64_t offset_bytes; /* of the call instruction, as an address in the module's ELF file */
  uint32_t module;
  uint32_t reserved;
};

enum cf_region_kind {
  CF_REGION_STATIC, /* the main program's writable globals */
  CF_REGION_SHARED, /* a mapping that other processes may have too, and that traced code used */
};

/* Some of a process's addresses. Only a shared region has more than its kind, start and end. */
struct cf_region_chunk {
  uint32_t kind; /* cf_region_kind */
  uint32_t reserved;
  uint64_t start, end;
  uint64_t device, inode, offset_bytes; /* of the file behind it */
  uint64_t first_seen_ns, last_seen_ns;
};

#ifndef __cplusplus
/* The header that this version writes before a payload. */
static inline struct cf_chunk_header cf_chunk_header_for(enum cf_chunk_kind kind,
                                                         uint32_t payload_bytes) {
  static const uint16_t head_bytes[CF_CHUNK_KIND_COUNT] = {
      [CF_CHUNK_PROCESS] = sizeof(struct cf_process_chunk),
      [CF_CHUNK_UNIT] = sizeof(struct cf_unit_chunk),
      [CF_CHUNK_BURST] = sizeof(struct cf_burst_chunk),
      [CF_CHUNK_MODULE] = sizeof(struct cf_module_chunk),
      [CF_CHUNK_STACK] = sizeof(struct cf_stack_chunk),
      [CF_CHUNK_REGION] = sizeof(struct cf_region_chunk),
      [CF_CHUNK_HEAP] = sizeof(struct cf_heap_chunk),
      [CF_CHUNK_HEAP_STRUCT] = sizeof(struct cf_heap_struct_chunk),
      [CF_CHUNK_HEAP_SITE] = sizeof(struct cf_heap_site_chunk),
      [CF_CHUNK_RUN_COUNTS] = sizeof(struct cf_run_counts_chunk),
  };
  return (struct cf_chunk_header){kind, head_bytes[kind], payload_bytes};
}
#endif

#endif

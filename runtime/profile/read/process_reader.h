/* Gathers a stream's chunks into whole processes, checked, for loading or merging. */
#ifndef CF_PROFILE_READ_PROCESS_READER_H
#define CF_PROFILE_READ_PROCESS_READER_H

#include "profile/read/chunk_stream.h"
#include "profile/read/tables.h"
#include "support/map.h"

struct cf_saved_unit {
  uint32_t tables; /* an index of the reader's */
  uint32_t first_counter, first_site;
  uint32_t flags; /* cf_unit_flag */
};

/* See cf_run_counts_chunk. */
struct cf_summed_unit {
  uint32_t tables, flags;
  const uint64_t *run_counts;
  uint32_t run_count;
  uint64_t unsampled_use_count;
};

struct cf_saved_census {
  struct cf_heap_chunk *heap; /* null where the process took none */
  struct cf_heap_struct_chunk *structs;
  struct cf_heap_site_chunk *sites;
  struct cf_heap_block *blocks; /* only the rows in use */
  uint32_t struct_count, site_count, block_count;
};

/* Its site and module numbers are its own, and may name what a live process has yet to save. */
struct cf_saved_process {
  struct cf_process_chunk header;
  struct cf_saved_unit *units;
  uint64_t *counters;      /* summed over its threads; any beyond counter_count are 0 */
  struct cf_burst *bursts; /* only the whole ones, by start time */
  struct cf_module *modules;
  struct cf_stack *stacks;
  struct cf_region_chunk *regions;
  struct cf_summed_unit *summed_units;
  uint32_t region_count, summed_unit_count;
  uint32_t unit_count, counter_count, burst_count, module_count, stack_count;
  struct cf_saved_census census;
};

struct cf_process_reader {
  struct cf_arena *arena; /* keeps the tables that come from files, and the error */
  /* Gets each process, which lasts only for the call. To stop, it fails the stream. */
  bool (*take)(struct cf_process_reader *reader, const struct cf_saved_process *process);
  /* Optional. Gets each chunk that is worth keeping, known or not, without its unused room. That
   * leaves out padding, torn bursts, repeated tables, and counters, which `take` gets summed. */
  void (*copy)(struct cf_process_reader *reader, const struct cf_chunk *chunk);
  void *context;
  struct cf_reading_progress progress; /* optional */

  struct cf_tables *tables; /* each once, in order of appearance */
  uint32_t tables_count;
  struct cf_map tables_by_hash;
  struct cf_chunk_stream stream;
  struct cf_part_cache parts; /* of the stream */
  struct cf_arena process_arena;
  struct cf_arena burst_arena;      /* the process's encoded events, which `take` may take over */
  struct cf_saved_process *process; /* null before a stream's first */
};

bool cf_read_files(struct cf_process_reader *reader, const char *const *paths, size_t path_count,
                   struct cf_error *error);

bool cf_read_spans(struct cf_process_reader *reader, const struct cf_chunk_span *spans,
                   size_t span_count, struct cf_error *error);

#endif

/* A live process may rewrite a chunk while it is read, so each header is copied before it is
 * checked. */
#include "profile/read/process_reader.h"

#include "profile/read/input_limits.h"
#include "support/numbers.h"
#include "support/sort.h"
#include "support/text.h"

static const void *keep(const struct cf_process_reader *reader, struct cf_arena *arena,
                        const void *bytes, size_t size_bytes) {
  return reader->stream.path ? memcpy(CF_NEW(arena, char, size_bytes), bytes, size_bytes) : bytes;
}

/* Ends the reading of a chunk that is worth keeping. */
static bool pass_on(struct cf_process_reader *reader, const struct cf_chunk *chunk,
                    size_t used_body_bytes) {
  struct cf_chunk used = *chunk;
  used.body_bytes = (uint32_t)used_body_bytes;
  if (reader->copy)
    reader->copy(reader, &used);
  return true;
}

static bool refuse_as_newer(struct cf_process_reader *reader, const char *part, uint32_t kind) {
  return cf_chunks_fail(&reader->stream,
                        cf_format(reader->arena,
                                  "profile is newer than this cachefrag, which does not know its "
                                  "required %s of kind %u",
                                  part, kind));
}

static int by_first_counter(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_saved_unit *a = left;
  const struct cf_saved_unit *b = right;
  return CF_COMPARE(a->first_counter, b->first_counter);
}

static int by_start_time(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_burst *a = left;
  const struct cf_burst *b = right;
  return CF_COMPARE(a->header.start_ns, b->header.start_ns);
}

static bool counters_are_apart(const struct cf_process_reader *reader) {
  uint64_t end = 0;
  for (uint32_t i = 0; i < reader->process->unit_count; i++) {
    const struct cf_saved_unit *unit = &reader->process->units[i];
    uint32_t counter_count = reader->tables[unit->tables].header.counter_count;
    if (counter_count == 0)
      continue;
    if (unit->first_counter < end)
      return false;
    end = (uint64_t)unit->first_counter + counter_count;
  }
  return true;
}

static void forget_process(struct cf_process_reader *reader) {
  cf_arena_release(&reader->process_arena);
  cf_arena_release(&reader->burst_arena);
  reader->process = NULL;
}

static bool finish_process(struct cf_process_reader *reader) {
  struct cf_saved_process *process = reader->process;
  if (!process)
    return true;
  cf_sort(reader->arena, process->units, process->unit_count, sizeof *process->units,
          by_first_counter, NULL);
  cf_sort(reader->arena, process->bursts, process->burst_count, sizeof *process->bursts,
          by_start_time, NULL);
  bool taken = counters_are_apart(reader)
                   ? reader->take(reader, process)
                   : cf_chunks_damaged(&reader->stream, "two units share counters");
  forget_process(reader);
  return taken;
}

static bool read_process(struct cf_process_reader *reader, const struct cf_chunk *chunk) {
  if (!finish_process(reader))
    return false;
  reader->process = CF_NEW(&reader->process_arena, struct cf_saved_process, 1);
  struct cf_process_chunk *header = &reader->process->header;
  cf_chunk_read_head(chunk, header, sizeof *header);
  header->program[sizeof header->program - 1] = '\0';
  return pass_on(reader, chunk, chunk->body_bytes);
}

static bool read_tables(struct cf_process_reader *reader, const struct cf_chunk *chunk) {
  /* All versions of the header start with the hash and the size. */
  const struct cf_abi_tables *saved = (const void *)chunk->body;
  if (chunk->body_bytes < sizeof(struct cf_tables_v1))
    return cf_chunks_damaged(&reader->stream, "a chunk is too short");
  if (saved->size_bytes < sizeof(struct cf_tables_v1) || saved->size_bytes > chunk->body_bytes ||
      saved->hash != cf_tables_hash(saved))
    return cf_chunks_damaged(&reader->stream, "a unit's tables do not match their checksum");
  uint32_t *index = cf_map_entry(reader->arena, &reader->tables_by_hash, saved->hash);
  if (*index != CF_MAP_ABSENT)
    return true;
  struct cf_tables tables;
  enum cf_chunk_kind kind = chunk->kind & ~CF_CHUNK_REQUIRED;
  const void *lasting = kind == CF_CHUNK_PACKED_TABLES
                            ? saved
                            : keep(reader, reader->arena, saved, saved->size_bytes);
  const char *fault = cf_tables_open(reader->arena, &reader->parts, &tables, lasting, kind);
  if (tables.unknown_required_table != CF_NONE)
    return refuse_as_newer(reader, "table", tables.unknown_required_table);
  if (fault)
    return cf_chunks_damaged(&reader->stream, fault);
  *index = reader->tables_count;
  CF_APPEND(reader->arena, reader->tables, reader->tables_count, tables);
  return pass_on(reader, chunk, saved->size_bytes);
}

static bool read_unit(struct cf_process_reader *reader, const struct cf_chunk *chunk) {
  struct cf_unit_chunk unit;
  cf_chunk_read_head(chunk, &unit, sizeof unit);
  uint32_t tables = cf_map_find(&reader->tables_by_hash, unit.tables_hash);
  if (tables == CF_MAP_ABSENT)
    return cf_chunks_damaged(&reader->stream, "a unit has no tables");
  CF_APPEND(&reader->process_arena, reader->process->units, reader->process->unit_count,
            (struct cf_saved_unit){tables, unit.first_counter, unit.first_site, unit.flags});
  return pass_on(reader, chunk, chunk->body_bytes);
}

static bool read_counters(struct cf_process_reader *reader, const struct cf_chunk *chunk) {
  struct cf_saved_process *process = reader->process;
  const uint64_t *counters = (const void *)chunk->body;
  uint32_t count = chunk->body_bytes / sizeof *counters;
  while (count && !counters[count - 1])
    count--;
  if (count > process->counter_count) {
    uint64_t *longer = CF_NEW(&reader->process_arena, uint64_t, count);
    if (process->counters)
      memcpy(longer, process->counters, process->counter_count * sizeof *longer);
    process->counters = longer;
    process->counter_count = count;
  }
  for (uint32_t i = 0; i < count; i++)
    process->counters[i] += counters[i];
  return true;
}

static bool read_run_counts(struct cf_process_reader *reader, const struct cf_chunk *chunk) {
  struct cf_saved_process *process = reader->process;
  struct cf_run_counts_chunk head;
  cf_chunk_read_head(chunk, &head, sizeof head);
  uint32_t tables = cf_map_find(&reader->tables_by_hash, head.tables_hash);
  uint32_t run_count = chunk->body_bytes / sizeof(uint64_t);
  if (tables == CF_MAP_ABSENT || run_count != reader->tables[tables].counts[CF_TABLE_RUNS])
    return cf_chunks_damaged(&reader->stream, "summed counts do not fit their unit");
  const uint64_t *counts = keep(reader, &reader->process_arena, chunk->body, chunk->body_bytes);
  CF_APPEND(
      &reader->process_arena, process->summed_units, process->summed_unit_count,
      (struct cf_summed_unit){tables, head.flags, counts, run_count, head.unsampled_use_count});
  return pass_on(reader, chunk, chunk->body_bytes);
}

/* A slot that was caught half rewritten is no damage: it just holds no burst. */
static bool read_burst(struct cf_process_reader *reader, const struct cf_chunk *chunk) {
  struct cf_burst burst = {0};
  struct cf_burst_chunk *header = &burst.header;
  cf_chunk_read_head(chunk, header, sizeof *header);
  const char *encoded = chunk->body;
  if (header->event_count == 0 || header->event_count > header->encoded_bytes ||
      header->encoded_bytes > chunk->body_bytes ||
      header->checksum != cf_hash_bytes(encoded, header->encoded_bytes))
    return true;
  if (header->event_count > CF_MAX_BURST_EVENTS)
    return cf_chunks_over_limit(&reader->stream, CF_MAX_BURST_EVENTS, "accesses in a burst");
  header->end_ns = CF_MAX(header->end_ns, header->start_ns);
  header->traced_work = CF_MAX(header->traced_work, 1);
  burst.encoded = keep(reader, &reader->burst_arena, encoded, header->encoded_bytes);
  CF_APPEND(&reader->process_arena, reader->process->bursts, reader->process->burst_count, burst);
  return pass_on(reader, chunk, header->encoded_bytes);
}

static bool read_module(struct cf_process_reader *reader, const struct cf_chunk *chunk) {
  struct cf_module module;
  cf_chunk_read_head(chunk, &module.header, sizeof module.header);
  const char *path = chunk->body;
  if (module.header.build_id_bytes > CF_BUILD_ID_MAX_BYTES ||
      !memchr(path, '\0', chunk->body_bytes))
    return cf_chunks_damaged(&reader->stream, "bad module");
  module.path = cf_arena_string(&reader->process_arena, path);
  CF_APPEND(&reader->process_arena, reader->process->modules, reader->process->module_count,
            module);
  return pass_on(reader, chunk, chunk->body_bytes);
}

static bool read_stack(struct cf_process_reader *reader, const struct cf_chunk *chunk) {
  struct cf_stack_chunk header;
  cf_chunk_read_head(chunk, &header, sizeof header);
  size_t frames_bytes = header.frame_count * sizeof(struct cf_stack_frame);
  if (frames_bytes > chunk->body_bytes)
    return cf_chunks_damaged(&reader->stream, "bad stack");
  if (header.frame_count > CF_MAX_STACK_FRAMES)
    return cf_chunks_over_limit(&reader->stream, CF_MAX_STACK_FRAMES, "frames in a stack");
  struct cf_stack stack = {
      .thread = header.thread,
      .function_site = header.function_site,
      .times_seen = header.times_seen,
      .frames = CF_NEW(&reader->process_arena, struct cf_stack_frame, header.frame_count),
      .frame_count = header.frame_count};
  memcpy(stack.frames, chunk->body, frames_bytes);
  CF_APPEND(&reader->process_arena, reader->process->stacks, reader->process->stack_count, stack);
  return pass_on(reader, chunk, chunk->body_bytes);
}

static bool read_census(struct cf_process_reader *reader, const struct cf_chunk *chunk,
                        uint32_t kind) {
  struct cf_arena *arena = &reader->process_arena;
  struct cf_saved_census *census = &reader->process->census;
  if (kind == CF_CHUNK_HEAP) {
    census->heap = CF_NEW(arena, struct cf_heap_chunk, 1);
    cf_chunk_read_head(chunk, census->heap, sizeof *census->heap);
  } else if (kind == CF_CHUNK_HEAP_STRUCT) {
    struct cf_heap_struct_chunk head;
    cf_chunk_read_head(chunk, &head, sizeof head);
    CF_APPEND(arena, census->structs, census->struct_count, head);
  } else {
    struct cf_heap_site_chunk head;
    cf_chunk_read_head(chunk, &head, sizeof head);
    CF_APPEND(arena, census->sites, census->site_count, head);
  }
  return pass_on(reader, chunk, chunk->body_bytes);
}

static bool read_large_blocks(struct cf_process_reader *reader, const struct cf_chunk *chunk) {
  struct cf_saved_census *census = &reader->process->census;
  const struct cf_heap_block *rows = (const void *)chunk->body;
  size_t used_count = 0;
  for (size_t i = 0; i < chunk->body_bytes / sizeof *rows; i++) {
    struct cf_heap_block row = rows[i];
    if (row.start < row.end && census->block_count < CF_MAX_LARGE_BLOCKS) {
      CF_APPEND(&reader->process_arena, census->blocks, census->block_count, row);
      used_count = i + 1;
    }
  }
  return pass_on(reader, chunk, used_count * sizeof *rows);
}

static bool read_region(struct cf_process_reader *reader, const struct cf_chunk *chunk) {
  struct cf_saved_process *process = reader->process;
  struct cf_region_chunk region;
  cf_chunk_read_head(chunk, &region, sizeof region);
  if (process->region_count < CF_MAX_REGIONS)
    CF_APPEND(&reader->process_arena, process->regions, process->region_count, region);
  return pass_on(reader, chunk, chunk->body_bytes);
}

static bool read_chunk_of_process(struct cf_process_reader *reader, const struct cf_chunk *chunk,
                                  uint32_t kind) {
  if (!reader->process)
    return cf_chunks_damaged(&reader->stream, "a chunk belongs to no process");
  switch (kind) {
  case CF_CHUNK_UNIT:
    return read_unit(reader, chunk);
  case CF_CHUNK_COUNTERS:
    return read_counters(reader, chunk);
  case CF_CHUNK_RUN_COUNTS:
    return read_run_counts(reader, chunk);
  case CF_CHUNK_BURST:
    return read_burst(reader, chunk);
  case CF_CHUNK_MODULE:
    return read_module(reader, chunk);
  case CF_CHUNK_STACK:
    return read_stack(reader, chunk);
  case CF_CHUNK_REGION:
    return read_region(reader, chunk);
  case CF_CHUNK_HEAP:
  case CF_CHUNK_HEAP_STRUCT:
  case CF_CHUNK_HEAP_SITE:
    return read_census(reader, chunk, kind);
  case CF_CHUNK_HEAP_BLOCKS:
    return read_large_blocks(reader, chunk);
  default:
    return pass_on(reader, chunk, chunk->body_bytes);
  }
}

static bool read_chunk(struct cf_process_reader *reader, const struct cf_chunk *chunk) {
  uint32_t kind = chunk->kind & ~CF_CHUNK_REQUIRED;
  if (kind >= CF_CHUNK_KIND_COUNT && (chunk->kind & CF_CHUNK_REQUIRED))
    return refuse_as_newer(reader, "chunk", kind);
  switch (kind) {
  case CF_CHUNK_PADDING:
    return true;
  case CF_CHUNK_PROCESS:
    return read_process(reader, chunk);
  case CF_CHUNK_PACKED_TABLES:
  case CF_CHUNK_TABLES:
  case CF_CHUNK_TABLES_V1:
    return read_tables(reader, chunk);
  default:
    return read_chunk_of_process(reader, chunk, kind);
  }
}

static bool read_stream(struct cf_process_reader *reader) {
  reader->process_arena = reader->burst_arena = cf_arena_scratch(reader->arena);
  reader->parts = (struct cf_part_cache){.arena = cf_arena_scratch(reader->arena)};
  struct cf_chunk chunk;
  while (cf_chunks_next(&reader->stream, &chunk) && read_chunk(reader, &chunk))
    continue;
  cf_arena_release(&reader->parts.arena);
  bool whole = !reader->stream.error->message && finish_process(reader);
  forget_process(reader);
  return whole;
}

bool cf_read_files(struct cf_process_reader *reader, const char *const *paths, size_t path_count,
                   struct cf_error *error) {
  bool whole = true;
  for (size_t i = 0; whole && i < path_count; i++) {
    whole =
        cf_chunks_open_file(&reader->stream, reader->arena, paths[i], error) && read_stream(reader);
    cf_chunks_close(&reader->stream);
    if (reader->progress.tell)
      reader->progress.tell(reader->progress.context, (uint32_t)i + 1, (uint32_t)path_count);
  }
  return whole;
}

bool cf_read_spans(struct cf_process_reader *reader, const struct cf_chunk_span *spans,
                   size_t span_count, struct cf_error *error) {
  cf_chunks_open_spans(&reader->stream, reader->arena, spans, span_count, error);
  return read_stream(reader);
}

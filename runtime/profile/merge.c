#include "profile/merge.h"

#include "profile/input_limits.h"
#include "profile/process_reader.h"
#include "support/numbers.h"

struct merger {
  FILE *out;
  struct cf_file_header header;
  uint32_t written_tables;
};

/* Its payload is a head, then a body. */
static void write_chunk(struct merger *merger, enum cf_chunk_kind kind, const void *head,
                        size_t head_bytes, const void *body, size_t body_bytes) {
  static const uint64_t zeros = 0;
  struct cf_chunk_header header = {kind, cf_round_up(head_bytes + body_bytes, sizeof zeros)};
  (void)fwrite(&header, sizeof header, 1, merger->out);
  (void)fwrite(head, 1, head_bytes, merger->out);
  (void)fwrite(body, 1, body_bytes, merger->out);
  (void)fwrite(&zeros, 1, header.payload_bytes - head_bytes - body_bytes, merger->out);
  merger->header.used_bytes += sizeof header + header.payload_bytes;
}

static void write_counts(struct merger *merger, const struct cf_process_reader *reader,
                         const struct cf_saved_process *process) {
  while (merger->written_tables < reader->tables_count) {
    const struct cf_abi_tables *tables = reader->tables[merger->written_tables++].header;
    write_chunk(merger, CF_CHUNK_TABLES, tables, tables->size_bytes, "", 0);
  }
  for (uint32_t i = 0; i < process->unit_count; i++) {
    const struct cf_saved_unit *saved = &process->units[i];
    struct cf_unit_chunk unit = {reader->tables[saved->tables].header->hash, saved->first_counter,
                                 saved->first_site};
    write_chunk(merger, CF_CHUNK_UNIT, &unit, sizeof unit, "", 0);
  }
  if (process->counter_count)
    write_chunk(merger, CF_CHUNK_COUNTERS, process->counters,
                process->counter_count * sizeof *process->counters, "", 0);
}

static void write_samples(struct merger *merger, const struct cf_saved_process *process) {
  for (uint32_t i = 0; i < process->burst_count; i++) {
    const struct cf_burst *burst = &process->bursts[i];
    write_chunk(merger, CF_CHUNK_BURST, &burst->header, sizeof burst->header, burst->encoded,
                burst->header.encoded_bytes);
  }
  for (uint32_t i = 0; i < process->module_count; i++) {
    const struct cf_module *module = &process->modules[i];
    write_chunk(merger, CF_CHUNK_MODULE, &module->header, sizeof module->header, module->path,
                strlen(module->path) + 1);
  }
  for (uint32_t i = 0; i < process->stack_count; i++) {
    const struct cf_stack *stack = &process->stacks[i];
    struct cf_stack_chunk header = {stack->function_site, stack->thread, stack->times_seen,
                                    stack->frame_count};
    write_chunk(merger, CF_CHUNK_STACK, &header, sizeof header, stack->frames,
                stack->frame_count * sizeof *stack->frames);
  }
}

static bool write_process(struct cf_process_reader *reader,
                          const struct cf_saved_process *process) {
  struct merger *merger = reader->context;
  write_chunk(merger, CF_CHUNK_PROCESS, &process->header, sizeof process->header, "", 0);
  write_counts(merger, reader, process);
  write_samples(merger, process);
  return merger->header.used_bytes <= CF_MAX_FILE_BYTES ||
         cf_chunks_over_limit(&reader->stream, CF_MAX_FILE_BYTES >> 30, "GiB in a merged file");
}

bool cf_profile_merge(struct cf_arena *arena, const char *const *paths, size_t path_count,
                      FILE *out, struct cf_reading_progress progress, struct cf_error *error) {
  struct merger merger = {
      .out = out, .header = {.version = CF_FORMAT_VERSION, .used_bytes = sizeof merger.header}};
  memcpy(merger.header.magic, CF_FORMAT_MAGIC, sizeof merger.header.magic);
  struct cf_process_reader reader = {
      .arena = arena, .take = write_process, .context = &merger, .progress = progress};
  (void)fwrite(&merger.header, sizeof merger.header, 1, out);
  if (!cf_read_files(&reader, paths, path_count, error))
    return false;
  if (fseek(out, 0, SEEK_SET) == 0)
    (void)fwrite(&merger.header, sizeof merger.header, 1, out);
  return true;
}

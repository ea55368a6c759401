#include "profile/read/merge.h"

#include "profile/read/input_limits.h"
#include "profile/read/process_reader.h"
#include "support/numbers.h"

struct merger {
  FILE *out;
  struct cf_file_header header;
};

static void write_chunk(struct cf_process_reader *reader, const struct cf_chunk *chunk) {
  static const uint64_t zeros = 0;
  struct merger *merger = reader->context;
  uint32_t padded_body_bytes = cf_round_up(chunk->body_bytes, sizeof zeros);
  struct cf_chunk_header header = {chunk->kind, chunk->head_bytes,
                                   chunk->head_bytes + padded_body_bytes};
  (void)fwrite(&header, sizeof header, 1, merger->out);
  (void)fwrite(chunk->head, 1, chunk->head_bytes, merger->out);
  (void)fwrite(chunk->body, 1, chunk->body_bytes, merger->out);
  (void)fwrite(&zeros, 1, padded_body_bytes - chunk->body_bytes, merger->out);
  merger->header.used_bytes += sizeof header + header.payload_bytes;
}

/* The process's other chunks have been written by now. */
static bool write_counters(struct cf_process_reader *reader,
                           const struct cf_saved_process *process) {
  const struct merger *merger = reader->context;
  if (process->counter_count)
    write_chunk(reader,
                &(struct cf_chunk){.kind = CF_CHUNK_COUNTERS,
                                   .head = "",
                                   .body = (const char *)process->counters,
                                   .body_bytes = process->counter_count * sizeof(uint64_t)});
  return merger->header.used_bytes <= CF_MAX_FILE_BYTES ||
         cf_chunks_over_limit(&reader->stream, CF_MAX_FILE_BYTES >> 30, "GiB in a merged file");
}

bool cf_profile_merge(struct cf_arena *arena, const char *const *paths, size_t path_count,
                      FILE *out, struct cf_reading_progress progress, struct cf_error *error) {
  struct merger merger = {
      .out = out, .header = {.version = CF_FORMAT_VERSION, .used_bytes = sizeof merger.header}};
  memcpy(merger.header.magic, CF_FORMAT_MAGIC, sizeof merger.header.magic);
  struct cf_process_reader reader = {.arena = arena,
                                     .take = write_counters,
                                     .copy = write_chunk,
                                     .context = &merger,
                                     .progress = progress};
  (void)fwrite(&merger.header, sizeof merger.header, 1, out);
  if (!cf_read_files(&reader, paths, path_count, error))
    return false;
  if (fseek(out, 0, SEEK_SET) == 0)
    (void)fwrite(&merger.header, sizeof merger.header, 1, out);
  return true;
}

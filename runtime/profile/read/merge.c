#include "profile/read/merge.h"

#include "profile/read/burst_budget.h"
#include "profile/read/census_builder.h"
#include "profile/read/input_limits.h"
#include "profile/read/run_counts.h"
#include "support/numbers.h"
#include "support/text.h"

/* Chunks that wait until it is known which processes are drawn. */
struct waiting_process {
  struct cf_text head;
  struct cf_text census; /* empty unless it held a highest peak when it was read */
};

struct merger {
  struct cf_process_reader reader;
  FILE *out;
  struct cf_file_header header;
  struct cf_text chunk; /* the one being written */

  /* The rest is for a limit on the samples. */
  struct cf_burst_budget bursts;
  struct cf_run_counts runs;
  struct cf_census_builder peaks;
  struct waiting_process *processes;
  uint32_t process_count;
  struct cf_text census, other_chunks; /* of the process being read; the latter has the former */
};

static void append_chunk(struct cf_text *text, const struct cf_chunk *chunk) {
  static const char zeros[sizeof(uint64_t)];
  uint32_t padded_body_bytes = cf_round_up(chunk->body_bytes, sizeof zeros);
  struct cf_chunk_header header = {chunk->kind, chunk->head_bytes,
                                   chunk->head_bytes + padded_body_bytes};
  cf_text_append(text, (const char *)&header, sizeof header);
  cf_text_append(text, chunk->head, chunk->head_bytes);
  cf_text_append(text, chunk->body, chunk->body_bytes);
  cf_text_append(text, zeros, padded_body_bytes - chunk->body_bytes);
}

static void write_bytes(struct merger *merger, const void *bytes, size_t size_bytes) {
  if (size_bytes)
    (void)fwrite(bytes, 1, size_bytes, merger->out);
  merger->header.used_bytes += size_bytes;
}

static void write_chunk(struct cf_process_reader *reader, const struct cf_chunk *chunk) {
  struct merger *merger = reader->context;
  merger->chunk.size_bytes = 0;
  append_chunk(&merger->chunk, chunk);
  write_bytes(merger, merger->chunk.bytes, merger->chunk.size_bytes);
}

static bool is_within_file_limit(struct merger *merger) {
  return merger->header.used_bytes <= CF_MAX_FILE_BYTES ||
         cf_chunks_over_limit(&merger->reader.stream, CF_MAX_FILE_BYTES >> 30,
                              "GiB in a merged file");
}

/* ---- Keeping everything ---- */

/* The process's other chunks have been written by now. */
static bool write_counters(struct cf_process_reader *reader,
                           const struct cf_saved_process *process) {
  if (process->counter_count)
    write_chunk(reader,
                &(struct cf_chunk){.kind = CF_CHUNK_COUNTERS,
                                   .head = "",
                                   .body = (const char *)process->counters,
                                   .body_bytes = process->counter_count * sizeof(uint64_t)});
  return is_within_file_limit(reader->context);
}

/* ---- Keeping a sample ---- */

static void start_process(struct merger *merger, const struct cf_chunk *head) {
  struct cf_process_reader *reader = &merger->reader;
  struct waiting_process process = {{.arena = reader->arena}, {.arena = reader->arena}};
  append_chunk(&process.head, head);
  CF_APPEND(reader->arena, merger->processes, merger->process_count, process);
  merger->census = (struct cf_text){.arena = &reader->process_arena};
  merger->other_chunks = (struct cf_text){.arena = &reader->burst_arena};
}

static void hold_chunk(struct cf_process_reader *reader, const struct cf_chunk *chunk) {
  struct merger *merger = reader->context;
  uint32_t kind = chunk->kind & ~CF_CHUNK_REQUIRED;
  if (kind == CF_CHUNK_PACKED_TABLES || kind == CF_CHUNK_TABLES || kind == CF_CHUNK_TABLES_V1)
    write_chunk(reader, chunk);
  else if (kind == CF_CHUNK_PROCESS)
    start_process(merger, chunk);
  else if (kind != CF_CHUNK_BURST && kind != CF_CHUNK_RUN_COUNTS)
    append_chunk(&merger->other_chunks, chunk);
  if (kind == CF_CHUNK_HEAP || kind == CF_CHUNK_HEAP_STRUCT || kind == CF_CHUNK_HEAP_SITE)
    append_chunk(&merger->census, chunk);
}

static bool hold_process(struct cf_process_reader *reader, const struct cf_saved_process *saved) {
  struct merger *merger = reader->context;
  uint32_t index = merger->process_count - 1;
  cf_run_counts_add(&merger->runs, reader, saved);
  /* Only its peaks are of interest, and the builder would keep its large blocks too. */
  struct cf_saved_process without_blocks = *saved;
  without_blocks.census.block_count = 0;
  if (!cf_census_add_process(&merger->peaks, reader, &without_blocks, index))
    return cf_chunks_damaged(&reader->stream, "bad allocation site");
  if (cf_census_has_peak_of(&merger->peaks, index))
    cf_text_append(&merger->processes[index].census, merger->census.bytes,
                   merger->census.size_bytes);
  cf_budget_add(&merger->bursts, index, saved,
                (struct cf_chunk_span){merger->other_chunks.bytes, merger->other_chunks.size_bytes},
                &reader->burst_arena);
  return true;
}

static void write_drawn(struct merger *merger, const struct cf_drawn_process *drawn) {
  write_bytes(merger, drawn->other_chunks.chunks, drawn->other_chunks.size_bytes);
  for (uint32_t i = 0; i < drawn->burst_count; i++) {
    const struct cf_burst *burst = &drawn->bursts[i];
    write_chunk(&merger->reader,
                &(struct cf_chunk){CF_CHUNK_BURST, sizeof burst->header,
                                   burst->header.encoded_bytes, (const char *)&burst->header,
                                   (const char *)burst->encoded});
  }
}

static void write_run_counts(struct merger *merger) {
  for (uint32_t i = 0; i < merger->runs.unit_count; i++) {
    const struct cf_tables *tables = &merger->reader.tables[i];
    const struct cf_unit_runs *runs = &merger->runs.units[i];
    struct cf_run_counts_chunk head = {tables->header.hash, runs->flags, 0,
                                       runs->unsampled_use_count};
    write_chunk(&merger->reader,
                &(struct cf_chunk){CF_CHUNK_RUN_COUNTS | CF_CHUNK_REQUIRED, sizeof head,
                                   tables->counts[CF_TABLE_RUNS] * sizeof *runs->counts,
                                   (const char *)&head, (const char *)runs->counts});
  }
}

static void write_sample(struct merger *merger, const struct cf_drawn_process *drawn,
                         uint32_t drawn_count) {
  uint32_t next = 0;
  for (uint32_t i = 0; i < merger->process_count; i++) {
    const struct waiting_process *process = &merger->processes[i];
    write_bytes(merger, process->head.bytes, process->head.size_bytes);
    if (next < drawn_count && drawn[next].process == i)
      write_drawn(merger, &drawn[next++]);
    else if (process->census.size_bytes && cf_census_has_peak_of(&merger->peaks, i))
      write_bytes(merger, process->census.bytes, process->census.size_bytes);
  }
  write_run_counts(merger);
}

bool cf_profile_merge(struct cf_arena *arena, const char *const *paths, size_t path_count,
                      FILE *out, struct cf_merge_options options, struct cf_error *error) {
  bool keeps_all = options.max_sample_bytes == 0;
  struct merger merger = {.reader = {.arena = arena,
                                     .take = keeps_all ? write_counters : hold_process,
                                     .copy = keeps_all ? write_chunk : hold_chunk,
                                     .context = &merger,
                                     .progress = options.progress},
                          .out = out,
                          .header = {.version = CF_FORMAT_VERSION},
                          .chunk = {.arena = arena},
                          .bursts = {.scratch = arena, .limit_bytes = options.max_sample_bytes},
                          .runs = {.arena = arena},
                          .peaks = {.arena = arena, .scratch = arena}};
  memcpy(merger.header.magic, CF_FORMAT_MAGIC, sizeof merger.header.magic);
  write_bytes(&merger, &merger.header, sizeof merger.header);
  bool is_read = cf_read_files(&merger.reader, paths, path_count, error);
  uint32_t drawn_count = 0;
  const struct cf_drawn_process *drawn = cf_budget_finish(&merger.bursts, arena, &drawn_count);
  if (!is_read)
    return false;
  if (!keeps_all)
    write_sample(&merger, drawn, drawn_count);
  if (fseek(out, 0, SEEK_SET) == 0)
    (void)fwrite(&merger.header, sizeof merger.header, 1, out);
  return is_within_file_limit(&merger);
}

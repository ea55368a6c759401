#include "profile/read/chunk_stream.h"

#include "profile/read/input_limits.h"
#include "support/numbers.h"
#include "support/printable.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  READ_AHEAD_BYTES = 64 * 1024,
  /* Zeros read as empty padding, of which a process writes at most two in a row. */
  MAX_EMPTY_PADDINGS = 8,
};

bool cf_chunks_fail(struct cf_chunk_stream *stream, const char *cause) {
  const char *name = stream->path ? cf_printable(stream->arena, stream->path) : "this process";
  stream->error->message = cf_format(stream->arena, "%s: %s", name, cause);
  return false;
}

bool cf_chunks_damaged(struct cf_chunk_stream *stream, const char *fault) {
  return cf_chunks_fail(stream, cf_format(stream->arena, "damaged profile: %s", fault));
}

bool cf_chunks_over_limit(struct cf_chunk_stream *stream, uint64_t limit, const char *what) {
  return cf_chunks_fail(
      stream, cf_format(stream->arena, "profile is over the limit of %" PRIu64 " %s", limit, what));
}

static bool truncated(struct cf_chunk_stream *stream) {
  return cf_chunks_fail(stream, "truncated profile: the file ends before its data does");
}

static size_t bytes_at_hand(const struct cf_chunk_stream *stream) {
  return (size_t)(stream->end - stream->next);
}

/* Moves the bytes at hand to the start of a buffer that has room for `size_bytes`. */
static void make_room(struct cf_chunk_stream *stream, size_t size_bytes) {
  struct cf_arena outgrown = cf_arena_scratch(stream->arena);
  if (size_bytes > stream->buffer_bytes) {
    outgrown = stream->buffer_arena;
    stream->buffer_arena = cf_arena_scratch(stream->arena);
    stream->buffer_bytes = size_bytes + READ_AHEAD_BYTES;
    stream->buffer = CF_NEW(&stream->buffer_arena, char, stream->buffer_bytes);
  }
  size_t kept_bytes = bytes_at_hand(stream);
  stream->next = memmove(stream->buffer, stream->next, kept_bytes);
  stream->end = stream->next + kept_bytes;
  cf_arena_release(&outgrown);
}

/* Reads until `size_bytes` are at hand or the file ends. */
static bool fill(struct cf_chunk_stream *stream, size_t size_bytes) {
  if (bytes_at_hand(stream) >= size_bytes)
    return true;
  make_room(stream, size_bytes);
  while (bytes_at_hand(stream) < size_bytes) {
    size_t held_bytes = bytes_at_hand(stream);
    ssize_t got_bytes =
        read(stream->descriptor, stream->buffer + held_bytes, stream->buffer_bytes - held_bytes);
    if (got_bytes == 0)
      break;
    if (got_bytes > 0)
      stream->end += got_bytes;
    else if (errno != EINTR)
      return cf_chunks_fail(stream, strerror(errno));
  }
  return true;
}

static bool take(struct cf_chunk_stream *stream, size_t size_bytes, const char **bytes) {
  if (size_bytes > stream->remaining_bytes)
    return cf_chunks_damaged(stream, "a chunk runs past the end");
  if (!fill(stream, size_bytes))
    return false;
  if (bytes_at_hand(stream) < size_bytes)
    return truncated(stream);
  *bytes = stream->next;
  stream->next += size_bytes;
  stream->remaining_bytes -= size_bytes;
  return true;
}

static bool check_header(struct cf_chunk_stream *stream, const struct cf_file_header *header) {
  if (header->version > CF_FORMAT_VERSION)
    return cf_chunks_fail(stream, cf_format(stream->arena,
                                            "profile of format version %u is newer than this "
                                            "cachefrag, which reads up to version %u",
                                            header->version, CF_FORMAT_VERSION));
  if (header->version == 0 || header->used_bytes < sizeof *header)
    return cf_chunks_damaged(stream, "bad header");
  if (header->used_bytes > CF_MAX_FILE_BYTES)
    return cf_chunks_over_limit(stream, CF_MAX_FILE_BYTES >> 30, "GiB in a file");
  struct stat status;
  if (fstat(stream->descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
      (uint64_t)status.st_size < header->used_bytes)
    return truncated(stream);
  return true;
}

static bool read_header(struct cf_chunk_stream *stream) {
  struct cf_file_header header;
  if (!fill(stream, sizeof header))
    return false;
  size_t size_bytes = bytes_at_hand(stream);
  if (size_bytes == 0)
    return cf_chunks_fail(stream, "empty file, not a cachefrag profile");
  if (memcmp(stream->next, CF_FORMAT_MAGIC, CF_MIN(size_bytes, sizeof header.magic)) != 0)
    return cf_chunks_fail(stream, "not a cachefrag profile");
  if (size_bytes < sizeof header)
    return truncated(stream);
  memcpy(&header, stream->next, sizeof header);
  stream->next += sizeof header;
  stream->version = header.version;
  stream->remaining_bytes = header.used_bytes - sizeof header;
  return check_header(stream, &header);
}

void cf_chunks_open_spans(struct cf_chunk_stream *stream, struct cf_arena *arena,
                          const struct cf_chunk_span *spans, size_t span_count,
                          struct cf_error *error) {
  *stream = (struct cf_chunk_stream){
      .arena = arena, .error = error, .descriptor = -1, .spans = spans, .span_count = span_count};
  stream->next = stream->end = "";
  stream->version = CF_FORMAT_VERSION;
  error->message = NULL;
}

bool cf_chunks_open_file(struct cf_chunk_stream *stream, struct cf_arena *arena, const char *path,
                         struct cf_error *error) {
  cf_chunks_open_spans(stream, arena, NULL, 0, error);
  stream->path = path;
  stream->descriptor = open(path, O_RDONLY | O_CLOEXEC);
  return stream->descriptor < 0 ? cf_chunks_fail(stream, strerror(errno)) : read_header(stream);
}

/* Version 1 has a fixed list of kinds, and does not save the sizes of their heads. */
static bool upgrade_from_version_1(struct cf_chunk_header *header) {
  static const uint16_t head_bytes[] = {[CF_CHUNK_PROCESS] = 88,
                                        [CF_CHUNK_UNIT] = 16,
                                        [CF_CHUNK_BURST] = 80,
                                        [CF_CHUNK_MODULE] = 40,
                                        [CF_CHUNK_STACK] = 16};
  if (header->kind >= CF_LENGTH(head_bytes) || header->head_bytes != 0)
    return false;
  header->head_bytes = head_bytes[header->kind];
  return true;
}

/* Profiles may have been joined, as by `cat`. */
static bool begin_next_profile(struct cf_chunk_stream *stream) {
  size_t magic_bytes = strlen(CF_FORMAT_MAGIC);
  return fill(stream, magic_bytes) && bytes_at_hand(stream) >= magic_bytes &&
         memcmp(stream->next, CF_FORMAT_MAGIC, magic_bytes) == 0 && read_header(stream);
}

static bool begin_next_span(struct cf_chunk_stream *stream) {
  if (stream->span_count == 0)
    return false;
  const struct cf_chunk_span *span = stream->spans++;
  stream->span_count--;
  if (span->size_bytes) {
    stream->next = span->chunks;
    stream->end = stream->next + span->size_bytes;
    stream->remaining_bytes = span->size_bytes;
  }
  return true;
}

bool cf_chunks_next(struct cf_chunk_stream *stream, struct cf_chunk *chunk) {
  while (stream->remaining_bytes == 0)
    if (!(stream->path ? begin_next_profile(stream) : begin_next_span(stream)))
      return false;
  struct cf_chunk_header header;
  const char *bytes = "";
  if (!take(stream, sizeof header, &bytes))
    return false;
  memcpy(&header, bytes, sizeof header);
  if ((stream->version == 1 && !upgrade_from_version_1(&header)) ||
      header.head_bytes % sizeof(uint64_t) || header.payload_bytes % sizeof(uint64_t))
    return cf_chunks_damaged(stream, "bad chunk header");
  stream->empty_padding_count = header.kind == CF_CHUNK_PADDING && !header.payload_bytes
                                    ? stream->empty_padding_count + 1
                                    : 0;
  if (stream->empty_padding_count > MAX_EMPTY_PADDINGS)
    return cf_chunks_damaged(stream, "a part of it is all zeros");
  if (header.payload_bytes < header.head_bytes)
    return cf_chunks_damaged(stream, "a chunk is too short");
  if (header.payload_bytes > CF_MAX_CHUNK_BYTES)
    return cf_chunks_over_limit(stream, CF_MAX_CHUNK_BYTES >> 30, "GiB in a chunk");
  if (!take(stream, header.payload_bytes, &bytes))
    return false;
  *chunk =
      (struct cf_chunk){header.kind, header.head_bytes, header.payload_bytes - header.head_bytes,
                        bytes, bytes + header.head_bytes};
  return true;
}

void cf_chunk_read_head(const struct cf_chunk *chunk, void *head, size_t head_bytes) {
  memset(head, 0, head_bytes);
  memcpy(head, chunk->head, CF_MIN(head_bytes, chunk->head_bytes));
}

void cf_chunks_close(struct cf_chunk_stream *stream) {
  if (stream->descriptor >= 0)
    close(stream->descriptor);
  cf_arena_release(&stream->buffer_arena);
}

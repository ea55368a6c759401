/* The chunks of a profile, one at a time, from a file or from memory. A file is read and not
 * mapped, so it may change or shrink meanwhile, and may be a pipe. */
#ifndef CF_PROFILE_READ_CHUNK_STREAM_H
#define CF_PROFILE_READ_CHUNK_STREAM_H

#include "profile/profile.h"

/* From a file, its bytes last until the next chunk is read. */
struct cf_chunk {
  uint16_t kind; /* as saved: perhaps unknown, or with CF_CHUNK_REQUIRED */
  uint16_t head_bytes;
  uint32_t body_bytes;
  const char *head, *body;
};

struct cf_chunk_stream {
  struct cf_arena *arena; /* for the error */
  struct cf_error *error;
  const char *path; /* null for memory */
  int descriptor;
  uint32_t version;
  uint32_t empty_padding_count;      /* in a row, up to the last chunk */
  const struct cf_chunk_span *spans; /* those not yet begun */
  size_t span_count;
  uint64_t remaining_bytes; /* of the file, or of the current span */
  const char *next, *end;   /* the bytes at hand */
  struct cf_arena buffer_arena;
  char *buffer;
  size_t buffer_bytes;
};

/* Both clear the error. Close the stream whether or not opening succeeded. */
bool cf_chunks_open_file(struct cf_chunk_stream *stream, struct cf_arena *arena, const char *path,
                         struct cf_error *error);
void cf_chunks_open_spans(struct cf_chunk_stream *stream, struct cf_arena *arena,
                          const struct cf_chunk_span *spans, size_t span_count,
                          struct cf_error *error);

/* False at the end, and after setting the error. */
bool cf_chunks_next(struct cf_chunk_stream *stream, struct cf_chunk *chunk);

/* Copies as much of the chunk's head as `head` has room for, and zeroes what the chunk lacks. */
void cf_chunk_read_head(const struct cf_chunk *chunk, void *head, size_t head_bytes);

void cf_chunks_close(struct cf_chunk_stream *stream);

/* Sets the error to "PATH: CAUSE" and returns false. */
bool cf_chunks_fail(struct cf_chunk_stream *stream, const char *cause);

/* The same for "PATH: damaged profile: FAULT". */
bool cf_chunks_damaged(struct cf_chunk_stream *stream, const char *fault);

/* The same for "PATH: profile is over the limit of LIMIT WHAT". */
bool cf_chunks_over_limit(struct cf_chunk_stream *stream, uint64_t limit, const char *what);

#endif

/* The process's profile as it grows. The collector asks for a chunk and then updates it in place,
 * so the profile is current at every moment, even if the process is killed.
 *
 * Chunks lie in the mapped profile file, or in anonymous memory where there is no file or it cannot
 * grow. They never move and are never freed, but a forked child starts with none. Every call needs
 * the lock. */
#ifndef CF_COLLECT_STORE_H
#define CF_COLLECT_STORE_H

#include "profile/format.h"
#include "support/arena.h"

#include <stdbool.h>

/* Appends a chunk and returns its payload, or null when memory has run out. The payload starts with
 * a copy of `content` and is zero after that; a reader may see it from this moment on. Counters and
 * bursts start on cache lines of their own. */
void *cf_store_add(enum cf_chunk_kind kind, size_t payload_bytes, const void *content,
                   size_t content_bytes);

/* The two halves of cf_store_add, for a caller that writes the content itself between them. */
void *cf_store_reserve(enum cf_chunk_kind kind, size_t payload_bytes);
void cf_store_publish(enum cf_chunk_kind kind, size_t payload_bytes);

/* In a forked child: takes over a chunk of the parent's that never changes and needs none before
 * it. Returns its payload from now on, or null. */
const void *cf_store_inherit(const void *payload);

/* Whether chunks go to a file, so that somebody may read them even if there is no exit report. */
bool cf_store_is_saved(void);

/* Every chunk so far. */
struct cf_chunk_span *cf_store_spans(struct cf_arena *arena, size_t *span_count);

/* Starts an empty profile, with a file if the options ask for one. The chunks that a forked child
 * inherited stay readable. */
void cf_store_open(bool is_forked_child);

/* For a host that locks its memory. The first unmaps the file's unused room, after which the file
 * grows only while it can be opened. The second unlocks that room. */
void cf_store_unmap_unused(void);
void cf_store_unlock_unused(void);

/* Saves the process's user CPU time, and adds to its flags (cf_process_flag). */
void cf_store_note_time(uint64_t user_ns, uint32_t flags);

/* Marks the process as exited and cuts the unused room off the file. */
void cf_store_finish(void);

#endif

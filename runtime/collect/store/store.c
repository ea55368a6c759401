#include "collect/store/store.h"

#include "collect/store/profile_file.h"
#include "collect/system/cpu.h"
#include "collect/system/lock.h"
#include "collect/system/log.h"
#include "collect/system/settings.h"
#include "collect/system/system.h"
#include "support/numbers.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MEMORY_SEGMENT_BYTES = 1 << 20, HEADER_BYTES = sizeof(struct cf_chunk_header) };

/* The most that one chunk needs beyond its payload: padding before it, its header, and the header
 * of the padding that may have to close its page. */
enum { OVERHEAD_BYTES = CF_LINE_PAIR_BYTES + 2 * HEADER_BYTES };

/* How every profile starts. */
struct preamble {
  struct cf_file_header file;
  struct cf_chunk_header chunk;
  struct cf_process_chunk process;
};

/* Chunks that lie one after another. */
struct segment {
  struct segment *newer;
  char *start, *cursor, *limit;
};

static struct store {
  /* The report in this process reads this copy: it has every count, even if the file does not. */
  struct preamble preamble;
  struct segment *oldest, *newest;
  struct preamble *saved; /* the file's start, while `newest` lies in the file; else null */
  char *committed_limit;  /* the end of the pages of `newest` that have disk blocks */
} store;

static void advance(size_t size_bytes) {
  store.newest->cursor += size_bytes;
  if (store.saved)
    __atomic_fetch_add(&store.saved->file.used_bytes, size_bytes, __ATOMIC_RELEASE);
}

static void append_chunk(enum cf_chunk_kind kind, size_t payload_bytes) {
  *(struct cf_chunk_header *)store.newest->cursor =
      cf_chunk_header_for(kind, (uint32_t)payload_bytes);
  advance(HEADER_BYTES + payload_bytes);
}

/* Pads until the byte `ahead_bytes` past the cursor is aligned. */
static void pad(size_t ahead_bytes, size_t align_bytes) {
  size_t gap_bytes = -((uintptr_t)store.newest->cursor + ahead_bytes) % align_bytes;
  if (gap_bytes != 0)
    append_chunk(CF_CHUNK_PADDING, gap_bytes - HEADER_BYTES);
}

/* Fills the last page in use, where the file may end or its next window start. */
static void close_window(void) {
  pad(0, cf_page_bytes());
  cf_unmap(store.newest->cursor, (size_t)(store.newest->limit - store.newest->cursor));
  store.newest->limit = store.newest->cursor;
}

static bool add_segment(char *start, size_t size_bytes) {
  struct segment *segment = start ? cf_allocate_forever(sizeof *segment) : NULL;
  if (!segment)
    return false;
  segment->start = segment->cursor = start;
  segment->limit = start + size_bytes;
  *(store.newest ? &store.newest->newer : &store.oldest) = segment;
  store.newest = segment;
  return true;
}

static bool has_room(size_t size_bytes) {
  return store.newest && size_bytes <= (size_t)(store.newest->limit - store.newest->cursor);
}

static bool make_room_in_file(size_t size_bytes) {
  if (!has_room(size_bytes)) {
    struct cf_window window;
    close_window();
    if (!cf_profile_file_extend(store.saved->file.used_bytes, size_bytes, &window) ||
        !add_segment(window.start, window.size_bytes))
      return false;
    store.committed_limit = window.start;
  }
  char *limit = store.newest->cursor + size_bytes;
  if (limit <= store.committed_limit)
    return true;
  size_t missing_bytes = cf_round_up((size_t)(limit - store.committed_limit), cf_page_bytes());
  if (!cf_profile_file_commit(store.committed_limit, missing_bytes))
    return false;
  store.committed_limit += missing_bytes;
  return true;
}

static void finish_file(enum cf_process_flag flag) {
  store.saved->process.flags |= flag;
  close_window();
  cf_profile_file_trim(store.saved->file.used_bytes);
}

static bool make_room(size_t size_bytes) {
  if (store.saved && make_room_in_file(size_bytes))
    return true;
  if (store.saved) {
    CF_WARN("cannot extend the profile ", cf_profile_file_path(), ": ", cf_error_text(errno),
            "; it will be incomplete");
    finish_file(CF_PROCESS_INCOMPLETE);
    store.saved = NULL;
  }
  size_t segment_bytes = CF_MAX(size_bytes, MEMORY_SEGMENT_BYTES);
  return has_room(size_bytes) || add_segment(cf_map_memory(segment_bytes), segment_bytes);
}

void *cf_store_reserve(enum cf_chunk_kind kind, size_t payload_bytes) {
  payload_bytes = cf_round_up(payload_bytes, sizeof(uint64_t));
  if (payload_bytes > UINT32_MAX || !make_room(payload_bytes + OVERHEAD_BYTES))
    return NULL;
  if (kind == CF_CHUNK_COUNTERS || kind == CF_CHUNK_BURST)
    pad(HEADER_BYTES, CF_LINE_PAIR_BYTES);
  return store.newest->cursor + HEADER_BYTES;
}

void cf_store_publish(enum cf_chunk_kind kind, size_t payload_bytes) {
  payload_bytes = cf_round_up(payload_bytes, sizeof(uint64_t));
  char *payload = store.newest->cursor + HEADER_BYTES;
  append_chunk(kind, payload_bytes);
  if (store.saved)
    cf_profile_file_evict(payload, payload_bytes);
}

void *cf_store_add(enum cf_chunk_kind kind, size_t payload_bytes, const void *content,
                   size_t content_bytes) {
  void *payload = cf_store_reserve(kind, payload_bytes);
  if (!payload)
    return NULL;
  if (content_bytes != 0)
    memcpy(payload, content, content_bytes);
  cf_store_publish(kind, payload_bytes);
  return payload;
}

const void *cf_store_inherit(const void *payload) {
  struct cf_chunk_header *header = (struct cf_chunk_header *)payload - 1;
  if (store.saved)
    return cf_store_add(header->kind, header->payload_bytes, payload, header->payload_bytes);
  /* Memory is shared with the parent, so the chunk becomes a segment where it lies. */
  struct segment *segment = cf_allocate_forever(sizeof *segment);
  if (!segment)
    return NULL;
  segment->start = (char *)header;
  segment->cursor = segment->limit = (char *)payload + header->payload_bytes;
  segment->newer = store.oldest;
  store.oldest = segment;
  if (!store.newest)
    store.newest = segment;
  return payload;
}

bool cf_store_is_saved(void) { return store.saved != NULL; }

struct cf_chunk_span *cf_store_spans(struct cf_arena *arena, size_t *span_count) {
  struct cf_chunk_span *spans = NULL;
  size_t count = 0;
  CF_APPEND(
      arena, spans, count,
      (struct cf_chunk_span){&store.preamble.chunk, HEADER_BYTES + sizeof store.preamble.process});
  for (const struct segment *segment = store.oldest; segment; segment = segment->newer)
    CF_APPEND(arena, spans, count,
              (struct cf_chunk_span){segment->start, (size_t)(segment->cursor - segment->start)});
  *span_count = count;
  return spans;
}

static uint32_t cache_bytes(uint64_t known_bytes, int sysconf_name) {
  long size_bytes = known_bytes ? (long)known_bytes : sysconf(sysconf_name);
  return size_bytes > 0 ? (uint32_t)CF_MIN(size_bytes, (long)UINT32_MAX) : 0;
}

/* Asking the processor is slow in a virtual machine, so a forked child keeps its parent's sizes. */
static struct {
  uint32_t l2_bytes, l3_bytes;
} outer_caches;

static void find_outer_caches(void) {
  uint64_t l3_bytes = cf_options.l3_size ? cf_options.l3_size : cf_own_l3_bytes();
  outer_caches.l2_bytes = cache_bytes(cf_options.l2_size, _SC_LEVEL2_CACHE_SIZE);
  outer_caches.l3_bytes = cache_bytes(l3_bytes, _SC_LEVEL3_CACHE_SIZE);
}

static void describe_process(struct preamble *preamble) {
  *preamble = (struct preamble){
      .file = {.version = CF_FORMAT_VERSION, .used_bytes = sizeof *preamble},
      .chunk = cf_chunk_header_for(CF_CHUNK_PROCESS, sizeof preamble->process),
      .process = {.pid = (uint32_t)cf_process_owner(),
                  .flags = cf_has_own_cache ? CF_PROCESS_OWN_CACHE : 0,
                  .line_bytes = cf_options.line_size,
                  .cache_bytes = cf_options.cache_size,
                  .cache_ways = cf_options.cache_ways,
                  .precision = cf_options.precision,
                  .l2_bytes = outer_caches.l2_bytes,
                  .l3_bytes = outer_caches.l3_bytes},
  };
  memcpy(preamble->file.magic, CF_FORMAT_MAGIC, sizeof preamble->file.magic);
  const char *name = program_invocation_short_name ? program_invocation_short_name : "";
  memcpy(preamble->process.program, name, strnlen(name, sizeof preamble->process.program - 1));
}

void cf_store_open(bool is_forked_child) {
  store = (struct store){0};
  if (!is_forked_child)
    find_outer_caches();
  describe_process(&store.preamble);
  struct cf_window window;
  if (!cf_options.profile[0] ||
      !cf_profile_file_create(is_forked_child, &store.preamble, sizeof store.preamble, &window) ||
      !add_segment(window.start + sizeof store.preamble, window.size_bytes - sizeof store.preamble))
    return;
  store.saved = (struct preamble *)window.start;
  store.committed_limit = window.start + cf_page_bytes();
  if (cf_options.verbosity > 0)
    CF_NOTE("saving the profile in ", cf_profile_file_path());
}

void cf_store_unmap_unused(void) {
  if (!store.saved)
    return;
  close_window();
  cf_profile_file_map_sparingly();
}

void cf_store_unlock_unused(void) {
  if (store.saved)
    syscall(SYS_munlock, store.newest->cursor, store.newest->limit - store.newest->cursor);
}

void cf_store_note_time(uint64_t user_ns, uint32_t flags) {
  store.preamble.process.user_ns = user_ns;
  store.preamble.process.flags |= flags;
  if (store.saved) {
    store.saved->process.user_ns = user_ns;
    store.saved->process.flags |= flags;
  }
}

void cf_store_finish(void) {
  store.preamble.process.flags |= CF_PROCESS_EXITED;
  if (store.saved)
    finish_file(CF_PROCESS_EXITED);
}

/* Each value takes at least one byte of a stream, so the streams' size bounds the work. */
#include "profile/read/unpack.h"

#include "cachefrag_facts.h"
#include "cachefrag_packing.h"
#include "profile/read/input_limits.h"
#include "support/inflate.h"
#include "support/numbers.h"
#include "support/text.h"

enum { MAX_DEFLATE_RATIO = 1032, MAX_CACHED_PART_BYTES = 4096 };
enum { STREAM_COUNT = UINT8_MAX + 1, HISTORY_COUNT = UINT8_MAX + 1 };

struct cf_cached_part {
  const char *bytes;
  int size_bytes;
};

struct stream {
  const uint8_t *next, *end;
};

struct layout {
  struct cf_column *columns;
  uint32_t column_count, row_bytes;
};

struct unpacker {
  struct cf_arena *arena, *scratch;
  struct cf_part_cache *cache;
  struct stream streams[STREAM_COUNT];
  struct cf_history histories[HISTORY_COUNT];
  uint64_t values_left;   /* at most */
  struct cf_text strings; /* the string table, and then the values of CF_CODING_TEXT */
  bool is_damaged;
};

static uint64_t damaged(struct unpacker *unpacker) {
  unpacker->is_damaged = true;
  return 0;
}

static inline uint64_t take_number(struct unpacker *unpacker, struct stream *stream) {
  uint64_t number = 0;
  return cf_read_leb128(&stream->next, stream->end, &number) ? number : damaged(unpacker);
}

static uint32_t take_at_most(struct unpacker *unpacker, struct stream *stream, uint64_t limit) {
  uint64_t number = take_number(unpacker, stream);
  return (uint32_t)(number <= CF_MIN(limit, UINT32_MAX) ? number : damaged(unpacker));
}

static int inflate_part(struct unpacker *unpacker, char *out, int capacity_bytes, const char *part,
                        size_t size_bytes) {
  char *deflated = CF_NEW(unpacker->scratch, char, size_bytes + CF_INFLATE_SLACK_BYTES);
  int deflated_bytes = 0;
  for (size_t i = 0; i < size_bytes; i++)
    deflated[deflated_bytes++] = (char)(part[i] == CF_PART_ESCAPE ? part[++i] - 1 : part[i]);
  return cf_inflate(out, capacity_bytes, deflated, deflated_bytes);
}

/* Returns the count of bytes written, or -1. */
static int expand_part(struct unpacker *unpacker, char *out, int capacity_bytes, const char *part,
                       size_t size_bytes) {
  struct cf_part_cache *cache = unpacker->cache;
  uint32_t *index = cf_map_entry(&cache->arena, &cache->indices, cf_hash_bytes(part, size_bytes));
  if (*index != CF_MAP_ABSENT) {
    struct cf_cached_part known = cache->parts[*index];
    if (known.size_bytes > capacity_bytes)
      return -1;
    memcpy(out, known.bytes, (size_t)known.size_bytes);
    return known.size_bytes;
  }
  int out_bytes = inflate_part(unpacker, out, capacity_bytes, part, size_bytes);
  if (out_bytes > 0 && out_bytes <= MAX_CACHED_PART_BYTES) {
    char *copy = memcpy(CF_NEW(&cache->arena, char, out_bytes), out, (size_t)out_bytes);
    *index = cache->part_count;
    CF_APPEND(&cache->arena, cache->parts, cache->part_count,
              (struct cf_cached_part){copy, out_bytes});
  }
  return out_bytes;
}

/* Returns the fragments of all parts, one after another. */
static struct stream expand_parts(struct unpacker *unpacker, const struct cf_packed_tables *saved) {
  int capacity_bytes = (int)saved->inflated_bytes;
  char *fragments = CF_NEW(unpacker->scratch, char, capacity_bytes);
  int used_bytes = 0;
  const char *end = (const char *)saved + saved->size_bytes;
  for (const char *part = (const char *)(saved + 1); part < end && !unpacker->is_damaged;) {
    size_t size_bytes = strnlen(part, (size_t)(end - part));
    int added_bytes = part + size_bytes == end
                          ? -1
                          : expand_part(unpacker, fragments + used_bytes,
                                        capacity_bytes - used_bytes, part, size_bytes);
    used_bytes += added_bytes < 0 ? (int)damaged(unpacker) : added_bytes;
    part += size_bytes + 1;
  }
  unpacker->is_damaged |= used_bytes != capacity_bytes;
  return (struct stream){(uint8_t *)fragments, (uint8_t *)fragments + used_bytes};
}

/* Gives the fragment's bytes, and returns its stream's number. */
static uint32_t take_fragment(struct unpacker *unpacker, struct stream *fragments,
                              struct stream *bytes) {
  uint32_t number = take_at_most(unpacker, fragments, STREAM_COUNT - 1);
  uint64_t size_bytes = take_number(unpacker, fragments);
  bytes->next = fragments->next;
  fragments->next +=
      size_bytes <= (size_t)(fragments->end - fragments->next) ? size_bytes : damaged(unpacker);
  bytes->end = fragments->next;
  return number;
}

static void join_fragments(struct unpacker *unpacker, struct stream fragments) {
  size_t *sizes_bytes = CF_NEW(unpacker->scratch, size_t, STREAM_COUNT);
  struct stream bytes;
  for (struct stream rest = fragments; rest.next != rest.end;) {
    uint32_t number = take_fragment(unpacker, &rest, &bytes);
    sizes_bytes[number] += (size_t)(bytes.end - bytes.next);
  }
  unpacker->values_left = (size_t)(fragments.end - fragments.next);
  uint8_t *room = CF_NEW(unpacker->scratch, uint8_t, unpacker->values_left);
  uint8_t **ends = CF_NEW(unpacker->scratch, uint8_t *, STREAM_COUNT);
  for (size_t i = 0; i < STREAM_COUNT; room += sizes_bytes[i++]) {
    unpacker->streams[i] = (struct stream){room, room + sizes_bytes[i]};
    ends[i] = room;
  }
  while (fragments.next != fragments.end) {
    uint8_t **end = &ends[take_fragment(unpacker, &fragments, &bytes)];
    memcpy(*end, bytes.next, (size_t)(bytes.end - bytes.next));
    *end += bytes.end - bytes.next;
  }
}

/* Takes a count of things that each need so many values of the streams. */
static uint32_t claim(struct unpacker *unpacker, uint64_t count, uint32_t values_each) {
  if (unpacker->is_damaged || count > unpacker->values_left / values_each)
    return (uint32_t)damaged(unpacker);
  unpacker->values_left -= count * values_each;
  return (uint32_t)count;
}

static uint32_t take_count(struct unpacker *unpacker, uint8_t stream, uint32_t values_each) {
  return claim(unpacker, take_number(unpacker, &unpacker->streams[stream]), values_each);
}

/* It has at least one column, even if it is damaged. */
static struct layout take_layout(struct unpacker *unpacker) {
  struct stream *stream = &unpacker->streams[CF_STREAM_LAYOUTS];
  uint32_t count = take_at_most(unpacker, stream, UINT8_MAX);
  unpacker->is_damaged |= count == 0;
  struct layout layout = {.column_count = CF_MAX(count, 1)};
  layout.columns = CF_NEW(unpacker->scratch, struct cf_column, layout.column_count);
  for (uint32_t i = 0; i < count; i++) {
    struct cf_column *column = &layout.columns[i];
    column->stream = (uint8_t)take_at_most(unpacker, stream, STREAM_COUNT - 1);
    column->width_bytes = (uint8_t)take_at_most(unpacker, stream, sizeof(uint64_t));
    column->coding = (uint8_t)take_at_most(unpacker, stream, CF_CODING_COUNT - 1);
    column->history = (uint8_t)take_at_most(unpacker, stream, HISTORY_COUNT - 1);
    layout.row_bytes += column->width_bytes;
  }
  return layout;
}

static uint64_t take_text(struct unpacker *unpacker, struct stream *stream) {
  uint8_t *last = memchr(stream->next, '\0', (size_t)(stream->end - stream->next));
  if (!last)
    return damaged(unpacker);
  size_t offset_bytes = unpacker->strings.size_bytes;
  cf_text_append(&unpacker->strings, (const char *)stream->next, (size_t)(last + 1 - stream->next));
  stream->next = last + 1;
  return offset_bytes;
}

__attribute__((always_inline)) static inline uint64_t take_value(struct unpacker *unpacker,
                                                                 struct cf_column column) {
  struct stream *stream = &unpacker->streams[column.stream];
  if (column.coding == CF_CODING_TEXT)
    return take_text(unpacker, stream);
  uint64_t code = take_number(unpacker, stream);
  return column.coding == CF_CODING_PLAIN
             ? code
             : cf_decode_value(column.coding, &unpacker->histories[column.history], code);
}

/* Each value is stored as a whole word, of which the next overwrites the excess. */
static const char *take_rows(struct unpacker *unpacker, struct cf_arena *arena,
                             struct layout layout, uint32_t count) {
  char *rows = CF_NEW(arena, char, (size_t)count *layout.row_bytes + sizeof(uint64_t));
  char *next = rows;
  for (uint32_t row = 0; row < count && !unpacker->is_damaged; row++)
    for (uint32_t i = 0; i < layout.column_count; i++) {
      uint64_t value = take_value(unpacker, layout.columns[i]);
      memcpy(next, &value, sizeof value);
      next += layout.columns[i].width_bytes;
    }
  return rows;
}

static struct cf_text take_facts(struct unpacker *unpacker, struct layout heads,
                                 const struct layout *layouts, uint32_t kind_count,
                                 uint32_t count) {
  struct cf_text facts = {.arena = unpacker->scratch};
  unpacker->is_damaged |= heads.column_count != 2 || kind_count == 0;
  for (uint32_t row = 0; row < count && !unpacker->is_damaged; row++) {
    uint64_t kind = take_value(unpacker, heads.columns[0]);
    uint32_t operand_count = claim(unpacker, take_value(unpacker, heads.columns[1]), 1);
    uint8_t *start =
        (uint8_t *)cf_text_reserve(&facts, (2 + (size_t)operand_count) * CF_LEB128_MAX_BYTES);
    uint8_t *next = cf_write_leb128(cf_write_leb128(start, kind), operand_count);
    const struct layout *layout = &layouts[kind < kind_count ? kind : 0];
    for (uint32_t i = 0; i < operand_count && !unpacker->is_damaged; i++) {
      uint64_t value = take_value(unpacker, layout->columns[CF_MIN(i, layout->column_count - 1)]);
      if (kind == CF_FACT_STRING)
        *next++ = (uint8_t)value;
      else
        next = cf_write_leb128(next, value);
    }
    facts.size_bytes += (size_t)(next - start);
  }
  return facts;
}

static void keep_bytes(struct unpacker *unpacker, struct cf_unpacked_tables *tables,
                       enum cf_abi_table_kind kind, struct cf_text text) {
  unpacker->is_damaged |= text.size_bytes > UINT32_MAX;
  char *copy = CF_NEW(unpacker->arena, char, text.size_bytes);
  tables->rows[kind] = text.size_bytes ? memcpy(copy, text.bytes, text.size_bytes) : copy;
  tables->header.tables[kind] = (struct cf_abi_table){0, (uint32_t)text.size_bytes, 1, 0};
}

static void take_tables(struct unpacker *unpacker, struct cf_unpacked_tables *tables) {
  uint32_t table_count =
      take_at_most(unpacker, &unpacker->streams[CF_STREAM_LAYOUTS], CF_MAX_PACKED_KINDS);
  struct layout *layouts = CF_NEW(unpacker->scratch, struct layout, table_count);
  for (uint32_t kind = 0; kind < table_count; kind++) {
    uint64_t flags = take_number(unpacker, &unpacker->streams[CF_STREAM_LAYOUTS]);
    if (kind >= CF_TABLE_COUNT && (flags & CF_TABLE_REQUIRED))
      tables->unknown_required_table = kind;
    layouts[kind] = take_layout(unpacker);
  }
  uint32_t fact_kind_count =
      take_at_most(unpacker, &unpacker->streams[CF_STREAM_LAYOUTS], CF_MAX_PACKED_KINDS);
  struct layout *fact_layouts = CF_NEW(unpacker->scratch, struct layout, fact_kind_count);
  for (uint32_t kind = 0; kind < fact_kind_count; kind++)
    fact_layouts[kind] = take_layout(unpacker);

  struct cf_abi_tables *header = &tables->header;
  header->directory = take_at_most(unpacker, &unpacker->streams[CF_STREAM_COUNTS], UINT32_MAX);
  header->main_file = take_at_most(unpacker, &unpacker->streams[CF_STREAM_COUNTS], UINT32_MAX);
  for (uint32_t kind = 0; kind < CF_MIN(table_count, CF_TABLE_COUNT); kind++) {
    struct layout layout = layouts[kind];
    uint32_t count = take_count(unpacker, CF_STREAM_COUNTS, layout.column_count);
    if (kind == CF_TABLE_STRINGS) {
      cf_text_append(&unpacker->strings, take_rows(unpacker, unpacker->scratch, layout, count),
                     (size_t)count * layout.row_bytes);
    } else if (kind == CF_TABLE_FACTS) {
      keep_bytes(unpacker, tables, kind,
                 take_facts(unpacker, layout, fact_layouts, fact_kind_count, count));
    } else {
      tables->rows[kind] = take_rows(unpacker, unpacker->arena, layout, count);
      header->tables[kind] = (struct cf_abi_table){0, count, layout.row_bytes, 0};
    }
  }
  keep_bytes(unpacker, tables, CF_TABLE_STRINGS, unpacker->strings);
}

bool cf_unpack_tables(struct cf_arena *arena, struct cf_part_cache *cache,
                      const struct cf_packed_tables *saved, struct cf_unpacked_tables *tables) {
  *tables = (struct cf_unpacked_tables){
      .header = {.hash = saved->hash, .counter_count = saved->counter_count},
      .unknown_required_table = CF_NONE};
  if (saved->inflated_bytes >
      CF_MIN((uint64_t)saved->size_bytes * MAX_DEFLATE_RATIO, CF_MAX_CHUNK_BYTES))
    return false;
  const void *no_rows = CF_NEW(arena, char, 1);
  for (int kind = 0; kind < CF_TABLE_COUNT; kind++)
    tables->rows[kind] = no_rows;
  struct cf_arena scratch = cf_arena_scratch(arena);
  struct unpacker *unpacker = CF_NEW(&scratch, struct unpacker, 1);
  unpacker->arena = arena;
  unpacker->cache = cache;
  unpacker->scratch = unpacker->strings.arena = &scratch;
  join_fragments(unpacker, expand_parts(unpacker, saved));
  if (!unpacker->is_damaged)
    take_tables(unpacker, tables);
  bool is_whole = !unpacker->is_damaged;
  cf_arena_release(&scratch);
  return is_whole;
}

#include "saved_profile.h"

#include "profile/burst_codec.h"
#include "profile/read/tables.h"
#include "support/numbers.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  ORDER = 1,
  PRICE = 7,
  NOTE = 13,
  QUANTITY = 18,
  BOOK = 27,
  MATCH = 34,
  LONG = 40,
  CAST = 45
};
enum { WALK_BURSTS = 12, WALK_EVENTS = 1800, SHARING_ROUNDS = 6, SHARING_EVENTS = 200 };

#define TABLE(member, count)                                                                       \
  {offsetof(struct saved_unit, member), count, sizeof *((struct saved_unit *)0)->member, 0}

struct saved_unit saved_unit_example(void) {
  static const struct saved_unit unit = {
      .header = {.size_bytes = sizeof(struct saved_unit),
                 .counter_count = 2,
                 .main_file = BOOK,
                 .table_count = CF_TABLE_COUNT,
                 .tables = {TABLE(strings, 64), TABLE(arguments, 2), TABLE(sources, 1),
                            TABLE(places, 4), TABLE(structs, 1), TABLE(members, 3),
                            TABLE(fields, 3), TABLE(pins, 1), TABLE(runs, 2), TABLE(terms, 3),
                            TABLE(uses, 3), TABLE(sites, SAVED_SITES)}},
      .strings = "\0order\0price\0note\0quantity\0book.c\0match\0long\0cast",
      .arguments = {CAST, BOOK},
      .sources = {{.content_hash = 5, .path = BOOK, .size_bytes = 900}},
      .places = {{BOOK, 0, 3}, {BOOK, MATCH, 10}, {BOOK, MATCH, 11}, {BOOK, MATCH, 11}},
      .structs = {{SAVED_STRUCT_ID, SAVED_STRUCT_BYTES, 8, 0, ORDER, 0, 0, 3, 0, 3}},
      .members = {{0, 64, 0, 8, 0, 0, PRICE},
                  {64, 960, 0, 1, 0, CF_MEMBER_ARRAY, NOTE},
                  {1024, 64, 0, 8, 0, 0, QUANTITY}},
      .fields = {{0, 8, 0, 0, 0, 4, PRICE, LONG},
                 {64, 120, 0, 1, 1, 5, NOTE, LONG},
                 {1024, 8, 0, 2, 2, 6, QUANTITY, LONG}},
      .pins = {{SAVED_STRUCT_ID, CF_PIN_PREFIX, 0, 0, CAST, 1, 0}},
      .runs = {{0, 1, 0, 2}, {1, 2, 2, 1}},
      .terms = {{0, 1}, {0, 1}, {1, -1}},
      .uses = {{0, 0, 1, 2, CF_USE_LOAD},
               {0, CF_NONE, 2, 1, CF_USE_STORE},
               {0, 2, 3, 1, CF_USE_STORE}},
      .sites = {{0, 0, 8, 1, 0, 0, CF_SITE_LOAD, 0},
                {0, 128, 8, 2, 0, 0, CF_SITE_STORE, 0},
                {0, 0, 0, 1, 0, 0, CF_SITE_OBJECT, 0},
                {CF_NONE, 0, 0, 2, 0, NOTE, CF_SITE_STORE, 0}}};
  return unit;
}

static void append_padded(struct cf_text *file, const void *bytes, size_t size_bytes) {
  static const char zeros[sizeof(uint64_t)];
  cf_text_append(file, bytes, size_bytes);
  cf_text_append(file, zeros, cf_round_up(size_bytes, sizeof zeros) - size_bytes);
}

void save_any_chunk(struct cf_text *file, uint16_t kind, uint16_t head_bytes, const void *payload,
                    size_t size_bytes) {
  struct cf_chunk_header header = {kind, head_bytes, cf_round_up(size_bytes, sizeof(uint64_t))};
  cf_text_append(file, (const char *)&header, sizeof header);
  append_padded(file, payload, size_bytes);
  ((struct cf_file_header *)file->bytes)->used_bytes = file->size_bytes;
}

void save_chunk(struct cf_text *file, enum cf_chunk_kind kind, const void *payload,
                size_t size_bytes) {
  save_any_chunk(file, kind, cf_chunk_header_for(kind, 0).head_bytes, payload, size_bytes);
}

void save_process(struct cf_text *file) {
  struct cf_process_chunk process = {4242, CF_PROCESS_EXITED, 64, 32768, 8, .program = "book"};
  save_chunk(file, CF_CHUNK_PROCESS, &process, sizeof process);
}

struct cf_text saved_profile(struct cf_arena *arena) {
  struct cf_text file = {.arena = arena};
  struct cf_file_header header = {.version = CF_FORMAT_VERSION};
  memcpy(header.magic, CF_FORMAT_MAGIC, sizeof header.magic);
  cf_text_append(&file, (const char *)&header, sizeof header);
  save_process(&file);
  return file;
}

static void save_tables(struct cf_text *file, struct cf_abi_tables *tables, uint32_t first_counter,
                        uint32_t first_site) {
  tables->hash = cf_tables_hash(tables);
  struct cf_unit_chunk chunk = {tables->hash, first_counter, first_site, 0, 0};
  save_chunk(file, CF_CHUNK_TABLES, tables, tables->size_bytes);
  save_chunk(file, CF_CHUNK_UNIT, &chunk, sizeof chunk);
}

void save_unit(struct cf_text *file, struct saved_unit unit, uint32_t first_counter,
               uint32_t first_site) {
  save_tables(file, &unit.header, first_counter, first_site);
}

void save_newer_unit(struct cf_text *file, uint32_t new_table_flags) {
  enum { FIXED_BYTES = offsetof(struct cf_abi_tables, tables) };
  static const char new_members[] = "new members"; /* leaves the next row unaligned */
  const struct saved_unit unit = saved_unit_example();
  struct cf_abi_table entries[CF_TABLE_COUNT + 1] = {0};
  struct cf_text bytes = {.arena = file->arena};
  cf_text_append(&bytes, (const char *)&unit, FIXED_BYTES);
  cf_text_append(&bytes, (const char *)entries, sizeof entries);
  for (int kind = 0; kind < CF_TABLE_COUNT; kind++) {
    struct cf_abi_table old = unit.header.tables[kind];
    uint32_t added_bytes = old.row_bytes > 1 ? sizeof new_members : 0;
    entries[kind] =
        (struct cf_abi_table){bytes.size_bytes, old.count, old.row_bytes + added_bytes, 0};
    for (size_t row = 0; row < old.count; row++) {
      cf_text_append(&bytes, (const char *)&unit + old.offset_bytes + row * old.row_bytes,
                     old.row_bytes);
      cf_text_append(&bytes, new_members, added_bytes);
    }
    cf_text_append(&bytes, new_members, -bytes.size_bytes % sizeof(uint64_t));
  }
  entries[CF_TABLE_COUNT] =
      (struct cf_abi_table){bytes.size_bytes, sizeof SAVED_NEW_TABLE, 1, new_table_flags};
  append_padded(&bytes, SAVED_NEW_TABLE, sizeof SAVED_NEW_TABLE);
  memcpy(bytes.bytes + FIXED_BYTES, entries, sizeof entries);
  struct cf_abi_tables *header = (void *)bytes.bytes;
  header->size_bytes = bytes.size_bytes;
  header->table_count++;
  save_tables(file, header, 0, 0);
}

void save_counters(struct cf_text *file, uint64_t first, uint64_t second) {
  const uint64_t counters[] = {first, second};
  save_chunk(file, CF_CHUNK_COUNTERS, counters, sizeof counters);
}

void save_burst(struct cf_text *file, uint32_t thread, uint32_t round,
                const struct cf_event *events, uint32_t event_count) {
  uint32_t room_bytes = (event_count + 1) * CF_EVENT_MAX_ENCODED_BYTES;
  struct cf_burst_chunk *burst = cf_arena_array(file->arena, 1, sizeof *burst + room_bytes);
  struct cf_encoded_size size =
      cf_burst_encode(CF_NEW(file->arena, struct cf_codec_history, 1), events, event_count,
                      (uint8_t *)(burst + 1), room_bytes);
  *burst = (struct cf_burst_chunk){.checksum = cf_hash_bytes(burst + 1, size.size_bytes),
                                   .start_ns = round * UINT64_C(1000000),
                                   .ready_ns = round * UINT64_C(1000000),
                                   .end_ns = round * UINT64_C(1000000) + 50000,
                                   .traced_work = event_count,
                                   .represented_work = event_count * UINT64_C(100),
                                   .thread = thread,
                                   .round = round,
                                   .event_count = size.event_count,
                                   .encoded_bytes = size.size_bytes};
  save_chunk(file, CF_CHUNK_BURST, burst, sizeof *burst + size.size_bytes);
}

static void save_stack(struct cf_text *file) {
  const struct {
    struct cf_module_chunk header;
    char path[8];
  } module = {{{1, 2}, 2, 0}, "absent"};
  const struct {
    struct cf_stack_chunk header;
    struct cf_stack_frame frames[2];
  } stack = {{.thread = 1, .times_seen = 3, .frame_count = 2}, {{0x1100, 0, 0}, {0x1200, 0, 0}}};
  save_chunk(file, CF_CHUNK_MODULE, &module, sizeof module);
  save_chunk(file, CF_CHUNK_STACK, &stack, sizeof stack);
}

struct cf_text saved_profile_example(struct cf_arena *arena) {
  struct cf_text file = saved_profile(arena);
  save_unit(&file, saved_unit_example(), 0, 0);
  save_chunk(&file, CF_CHUNK_PADDING, "", 0);
  save_counters(&file, 1000000, 0);
  save_stack(&file);
  struct cf_event *events = CF_NEW(arena, struct cf_event, WALK_EVENTS);
  for (uint32_t round = 0; round < WALK_BURSTS; round++) {
    for (uint32_t i = 0; i < WALK_EVENTS; i++)
      events[i] =
          (struct cf_event){0x100000 + i / 2 * UINT64_C(192) + i % 2 * UINT64_C(128), i % 2, 0};
    save_burst(&file, 0, round, events, WALK_EVENTS);
  }
  for (uint32_t round = WALK_BURSTS; round < WALK_BURSTS + SHARING_ROUNDS; round++)
    for (uint32_t thread = 0; thread < 2; thread++) {
      for (uint32_t i = 0; i < SHARING_EVENTS; i++)
        events[i] = (struct cf_event){0x9000 + 128 + thread * UINT64_C(8), 1 - thread, 0};
      save_burst(&file, thread, round, events, SHARING_EVENTS);
    }
  return file;
}

static void repair_chunk(const struct cf_chunk_header *header, char *payload, uint64_t *last_hash) {
  struct cf_unit_chunk *unit = (void *)payload;
  struct cf_burst_chunk *burst = (void *)payload;
  char *body = payload + header->head_bytes;
  size_t body_bytes = header->payload_bytes - header->head_bytes;
  struct cf_abi_tables *tables = (void *)body;
  if ((header->kind == CF_CHUNK_TABLES || header->kind == CF_CHUNK_TABLES_V1 ||
       header->kind == CF_CHUNK_PACKED_TABLES) &&
      body_bytes >= sizeof(struct cf_tables_v1) &&
      tables->size_bytes >= sizeof(struct cf_tables_v1) && tables->size_bytes <= body_bytes)
    *last_hash = tables->hash = cf_tables_hash(tables);
  if (header->kind == CF_CHUNK_UNIT && header->payload_bytes >= sizeof unit->tables_hash)
    unit->tables_hash = *last_hash;
  if (header->kind == CF_CHUNK_BURST && header->head_bytes >= sizeof *burst &&
      burst->encoded_bytes <= body_bytes)
    burst->checksum = cf_hash_bytes(body, burst->encoded_bytes);
}

void repair_checksums(char *file, size_t size_bytes) {
  uint64_t last_hash = 0;
  for (size_t at = sizeof(struct cf_file_header);
       at + sizeof(struct cf_chunk_header) <= size_bytes;) {
    const struct cf_chunk_header *header = (void *)(file + at);
    at += sizeof *header;
    if (header->payload_bytes % sizeof(uint64_t) || header->payload_bytes > size_bytes - at ||
        header->head_bytes % sizeof(uint64_t) || header->head_bytes > header->payload_bytes)
      return;
    repair_chunk(header, file + at, &last_hash);
    at += header->payload_bytes;
  }
}

const char *saved_path(struct cf_arena *arena, const char *bytes, size_t size_bytes,
                       int *descriptor) {
  *descriptor = memfd_create("profile", 0);
  if (*descriptor < 0 || write(*descriptor, bytes, size_bytes) != (ssize_t)size_bytes)
    abort();
  return cf_format(arena, "/proc/self/fd/%d", *descriptor);
}

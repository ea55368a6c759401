#include "unit.h"

#include "cachefrag_facts.h"
#include "cachefrag_packing.h"
#include "profile/read/unpack.h"
#include "support/numbers.h"
#include "support/text.h"

enum { TEXTS = 2, NUMBERS = 3, NEW_TABLE = CF_TABLE_COUNT };

static struct cf_arena arena;
static struct cf_part_cache cache;

static bool unpack(const struct cf_packed_tables *saved, struct cf_unpacked_tables *tables) {
  return cf_unpack_tables(&arena, &cache, saved, tables);
}

static void release(void) {
  cf_arena_release(&arena);
  cf_arena_release(&cache.arena);
  cache = (struct cf_part_cache){0};
}

#define BYTES(...) (const char[]){__VA_ARGS__}, sizeof((const char[]){__VA_ARGS__})

/* A part with one short fragment, as one uncompressed Deflate block. */
static void add_part(struct cf_text *saved, char stream, const char *bytes, size_t size_bytes) {
  struct cf_text block = {.arena = &arena};
  uint8_t length = (uint8_t)(size_bytes + 2);
  assert_in_range(size_bytes, 1, 127);
  cf_text_append(&block,
                 BYTES(1, (char)length, 0, (char)~length, (char)~0, stream, (char)size_bytes));
  cf_text_append(&block, bytes, size_bytes);
  for (size_t i = 0; i < block.size_bytes; i++)
    if ((uint8_t)block.bytes[i] > CF_PART_ESCAPE)
      cf_text_append(saved, &block.bytes[i], 1);
    else
      cf_text_append(saved, BYTES(CF_PART_ESCAPE, (char)(block.bytes[i] + 1)));
  cf_text_append(saved, "", 1);
  struct cf_packed_tables *header = (void *)saved->bytes;
  header->size_bytes = (uint32_t)saved->size_bytes;
  header->inflated_bytes += length;
}

static void add_layouts(struct cf_text *saved, char new_table_flags) {
  add_part(saved, CF_STREAM_LAYOUTS, BYTES(NEW_TABLE + 1));
  for (int kind = 0; kind <= NEW_TABLE; kind++)
    if (kind == CF_TABLE_ARGUMENTS)
      add_part(saved, CF_STREAM_LAYOUTS, BYTES(0, 1, TEXTS, 4, CF_CODING_TEXT, 0));
    else if (kind == CF_TABLE_TERMS)
      add_part(saved, CF_STREAM_LAYOUTS,
               BYTES(0, 2, NUMBERS, 4, CF_CODING_NEAR, 1, NUMBERS, 4, CF_CODING_PLUS_ONE, 0));
    else if (kind == CF_TABLE_FACTS)
      add_part(saved, CF_STREAM_LAYOUTS, BYTES(0, 2, NUMBERS, 0, 0, 0, NUMBERS, 0, 0, 0));
    else
      add_part(saved, CF_STREAM_LAYOUTS,
               BYTES(kind == NEW_TABLE ? new_table_flags : 0, 1, TEXTS, 1, CF_CODING_PLAIN, 0));
  add_part(saved, CF_STREAM_LAYOUTS, BYTES(1, 1, NUMBERS, 0, CF_CODING_INDEX, 2));
}

/* Two strings, two arguments, three terms, a fact, and a table of a later version. */
static struct cf_packed_tables *example(char new_table_flags) {
  struct cf_text saved = {.arena = &arena};
  cf_text_append(&saved, (const char *)&(struct cf_packed_tables){.counter_count = 9},
                 sizeof(struct cf_packed_tables));
  add_layouts(&saved, new_table_flags);
  add_part(&saved, CF_STREAM_COUNTS,
           BYTES(0, 1, [2 + CF_TABLE_STRINGS] = 5, [2 + CF_TABLE_ARGUMENTS] = 2,
                 [2 + CF_TABLE_TERMS] = 3, [2 + CF_TABLE_FACTS] = 1, [2 + NEW_TABLE] = 3));
  add_part(&saved, TEXTS, "\0a.c\0-c", 7);
  add_part(&saved, NUMBERS, BYTES(1, 2, 10, 0, 5, 2, CF_FACT_CALL, 4, 1, 9, 2, 1));
  add_part(&saved, TEXTS, "c1\0-O2\0new", 10);
  return (void *)saved.bytes;
}

TEST(saved_bytes_keep_their_meaning) {
  struct cf_unpacked_tables tables;
  assert_true(unpack(example(0), &tables));
  assert_int_equal(tables.unknown_required_table, CF_NONE);
  assert_int_equal(tables.header.counter_count, 9);

  const char *strings = tables.rows[CF_TABLE_STRINGS];
  const cf_abi_string *arguments = tables.rows[CF_TABLE_ARGUMENTS];
  assert_string_equal(strings + tables.header.main_file, "a.c");
  assert_int_equal(tables.header.tables[CF_TABLE_ARGUMENTS].count, 2);
  assert_string_equal(strings + arguments[0], "-cc1");
  assert_string_equal(strings + arguments[1], "-O2");

  const struct cf_abi_term terms[] = {{1, 1}, {5, -1}, {3, 1}};
  assert_int_equal(tables.header.tables[CF_TABLE_TERMS].count, 3);
  assert_memory_equal(tables.rows[CF_TABLE_TERMS], terms, sizeof terms);

  const uint8_t facts[] = {CF_FACT_CALL, 4, 1, 7, 7, 8};
  assert_int_equal(tables.header.tables[CF_TABLE_FACTS].count, sizeof facts);
  assert_memory_equal(tables.rows[CF_TABLE_FACTS], facts, sizeof facts);
  release();
}

TEST(a_required_table_is_noticed) {
  struct cf_unpacked_tables tables;
  assert_true(unpack(example(CF_TABLE_REQUIRED), &tables));
  assert_int_equal(tables.unknown_required_table, NEW_TABLE);
  release();
}

TEST(values_survive_every_coding) {
  uint64_t seed = 1;
  for (int coding = 0; coding < CF_CODING_COUNT; coding++) {
    struct cf_history writer = {0};
    struct cf_history reader = {0};
    for (uint32_t i = 0; coding != CF_CODING_TEXT && i < 5000; i++) {
      uint32_t value = i > 4000 ? CF_NONE - i % 3 : cf_random_below(&seed, i / 100 + 2);
      uint64_t code = cf_encode_value(coding, &writer, value);
      assert_int_equal(cf_decode_value(coding, &reader, code), value);
    }
  }
}

TEST(cut_tables_are_refused) {
  struct cf_packed_tables *saved = example(0);
  struct cf_unpacked_tables tables;
  while (--saved->size_bytes >= sizeof *saved)
    assert_false(unpack(saved, &tables));
  release();
}

TEST(damaged_tables_are_safe) {
  uint64_t seed = 2;
  int refused_count = 0;
  enum { TRIES = 3000 };
  for (int i = 0; i < TRIES; i++) {
    struct cf_packed_tables *saved = example(0);
    uint32_t parts_bytes = saved->size_bytes - sizeof *saved;
    ((char *)(saved + 1))[cf_random_below(&seed, parts_bytes)] =
        (char)cf_random_below(&seed, i % 2 ? 8 : 256);
    struct cf_unpacked_tables tables;
    refused_count += !unpack(saved, &tables);
    release();
  }
  assert_in_range(refused_count, TRIES / 2, TRIES - 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(saved_bytes_keep_their_meaning),
      cmocka_unit_test(a_required_table_is_noticed),
      cmocka_unit_test(values_survive_every_coding),
      cmocka_unit_test(cut_tables_are_refused),
      cmocka_unit_test(damaged_tables_are_safe),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

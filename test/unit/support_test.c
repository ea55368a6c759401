#include "support/map.h"
#include "support/numbers.h"
#include "support/sort.h"
#include "support/text.h"
#include "unit.h"

struct pair {
  uint32_t key, position;
};

static int by_key(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct pair *)left)->key, ((const struct pair *)right)->key);
}

TEST(sort_is_ordered_and_stable) {
  struct cf_arena arena = {0};
  struct pair *pairs = NULL;
  uint32_t count = 0;
  uint64_t seed = 1;
  while (count < 5000)
    CF_APPEND(&arena, pairs, count, (struct pair){cf_random_below(&seed, 50), count});
  cf_sort(&arena, pairs, count, sizeof *pairs, by_key, NULL);
  for (uint32_t i = 1; i < count; i++)
    assert_true(pairs[i - 1].key < pairs[i].key ||
                (pairs[i - 1].key == pairs[i].key && pairs[i - 1].position < pairs[i].position));
  cf_arena_release(&arena);
}

TEST(map_keeps_every_key_as_it_grows) {
  struct cf_arena arena = {0};
  struct cf_map map = {0};
  assert_int_equal(cf_map_find(&map, 0), CF_MAP_ABSENT);
  for (uint32_t i = 0; i < 1000; i++)
    *cf_map_entry(&arena, &map, (uint64_t)i << 40) = i;
  for (uint32_t i = 0; i < 1000; i++)
    assert_int_equal(cf_map_find(&map, (uint64_t)i << 40), i);
  assert_int_equal(cf_map_find(&map, 1), CF_MAP_ABSENT);

  cf_map_clear(&map);
  assert_int_equal(cf_map_find(&map, 0), CF_MAP_ABSENT);
  assert_int_equal(*cf_map_entry(&arena, &map, UINT64_C(1) << 40), CF_MAP_ABSENT);
  *cf_map_entry(&arena, &map, 1) = 7;
  assert_int_equal(cf_map_find(&map, 1), 7);
  cf_arena_release(&arena);
}

TEST(a_cleared_map_grows_back_into_its_memory_without_the_old_keys) {
  enum { KEYS = 100000 };
  struct cf_arena arena = {0};
  struct cf_map map = {0};
  for (uint32_t i = 0; i < KEYS; i++)
    *cf_map_entry(&arena, &map, i) = 1;
  struct cf_arena before = arena;

  cf_map_clear(&map);
  for (uint32_t i = KEYS / 2; i < KEYS + KEYS / 2; i++) {
    assert_int_equal(*cf_map_entry(&arena, &map, i), CF_MAP_ABSENT);
    *cf_map_entry(&arena, &map, i) = 2;
  }
  for (uint32_t i = 0; i < KEYS; i++)
    assert_int_equal(cf_map_find(&map, i), i < KEYS / 2 ? CF_MAP_ABSENT : 2);
  assert_ptr_equal(arena.newest, before.newest);
  cf_arena_release(&arena);
}

TEST(text_grows_and_stays_terminated) {
  struct cf_arena arena = {0};
  struct cf_text text = {.arena = &arena};
  cf_text_printf(&text, "%d-%s", 12, "ab");
  cf_text_append(&text, "cdef", 2);
  assert_string_equal(text.bytes, "12-abcd");
  assert_string_equal(cf_format(&arena, "%s", ""), "");
  cf_arena_release(&arena);
}

TEST(an_impossible_allocation_jumps_to_the_handler) {
  jmp_buf handler;
  struct cf_arena arena = {.on_exhaustion = &handler};
  if (!setjmp(handler)) {
    cf_arena_array(&arena, SIZE_MAX / 2, 4);
    fail();
  }
  assert_null(arena.newest);
}

TEST(sums_saturate) {
  assert_int_equal(cf_add_saturating(UINT64_MAX - 1, 5), UINT64_MAX);
  assert_int_equal(cf_multiply_saturating(UINT64_MAX / 2, 3), UINT64_MAX);
  assert_int_equal(cf_multiply_saturating(6, 7), 42);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sort_is_ordered_and_stable),
      cmocka_unit_test(map_keeps_every_key_as_it_grows),
      cmocka_unit_test(a_cleared_map_grows_back_into_its_memory_without_the_old_keys),
      cmocka_unit_test(text_grows_and_stays_terminated),
      cmocka_unit_test(an_impossible_allocation_jumps_to_the_handler),
      cmocka_unit_test(sums_saturate),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

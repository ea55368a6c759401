/* Pins and padding. The offsets themselves are held against Clang's in lit/layout. */
#include "analysis/layout/layout.h"

#include "unit.h"
#include "workload.h"

enum { COUNT = 5 };

/* Offsets 0, 8, 12, 16 and 24. */
static struct cf_struct five_members(struct cf_arena *arena) {
  struct member_shape shapes[COUNT] = {SCALAR(8), CHARS(4), SCALAR(4), SCALAR(8), CHARS(2)};
  return make_struct(arena, shapes, COUNT);
}

/* The order has a digit for each member. */
static struct cf_suggestion *in_order(struct cf_arena *arena, const struct cf_struct *record,
                                      const char *order) {
  struct cf_suggestion *layout = cf_layout_present(arena, record);
  for (uint32_t i = 0; i < COUNT; i++)
    layout->placements[i].member = order[i] - '0';
  cf_layout_place(record, layout);
  return layout;
}

static bool allows(enum cf_pin_kind kind, uint32_t first, uint32_t last, const char *order) {
  struct cf_arena arena = {0};
  struct cf_struct record = five_members(&arena);
  add_pin(&arena, &record, kind, first, last);
  bool is_allowed = cf_layout_honours_pins(&arena, &record, in_order(&arena, &record, order));
  cf_arena_release(&arena);
  return is_allowed;
}

TEST(a_prefix_keeps_its_offsets) {
  assert_true(allows(CF_PIN_PREFIX, 0, 1, "01432"));
  assert_false(allows(CF_PIN_PREFIX, 0, 1, "02134"));
}

TEST(a_block_moves_as_one_and_keeps_its_distances) {
  assert_true(allows(CF_PIN_BLOCK, 1, 2, "12034"));
  assert_false(allows(CF_PIN_BLOCK, 1, 2, "21034"));
  assert_false(allows(CF_PIN_BLOCK, 1, 2, "41203")); /* a hole opens between them */
}

TEST(an_order_allows_members_in_between) {
  assert_true(allows(CF_PIN_ORDER, 1, 2, "10342"));
  assert_false(allows(CF_PIN_ORDER, 1, 2, "02134"));
}

TEST(the_last_member_keeps_its_place_and_offset) {
  assert_true(allows(CF_PIN_LAST, 4, 4, "30214"));
  assert_false(allows(CF_PIN_LAST, 4, 4, "01243"));
  assert_false(allows(CF_PIN_LAST, 4, 4, "10234"));
}

TEST(nothing_crosses_a_barrier) {
  assert_true(allows(CF_PIN_BARRIER, 2, 2, "01243"));
  assert_false(allows(CF_PIN_BARRIER, 2, 2, "31204"));
  assert_false(allows(CF_PIN_BARRIER, 2, 2, "10234"));
}

TEST(padding_and_a_larger_alignment_take_room) {
  struct cf_arena arena = {0};
  struct cf_struct record = five_members(&arena);
  struct cf_suggestion *layout = in_order(&arena, &record, "01234");
  assert_int_equal(layout->size_bytes, 32);
  layout->placements[2].padding_before_bytes = 50;
  layout->padding_after_bytes = 7;
  cf_layout_place(&record, layout);
  assert_int_equal(layout->placements[2].offset_bits, 64 * 8);
  assert_int_equal(layout->size_bytes, 96);
  layout->align_bytes = 64;
  cf_layout_place(&record, layout);
  assert_int_equal(layout->size_bytes, 128);
  cf_arena_release(&arena);
}

TEST(a_layout_that_the_rules_do_not_give_is_not_predictable) {
  struct cf_arena arena = {0};
  struct cf_struct record = five_members(&arena);
  assert_true(cf_layout_is_predictable(&record));
  record.size_bytes += 8;
  assert_false(cf_layout_is_predictable(&record));
  record.size_bytes -= 8;
  record.members[4].offset_bits += 8;
  assert_false(cf_layout_is_predictable(&record));
  cf_arena_release(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_prefix_keeps_its_offsets),
      cmocka_unit_test(a_block_moves_as_one_and_keeps_its_distances),
      cmocka_unit_test(an_order_allows_members_in_between),
      cmocka_unit_test(the_last_member_keeps_its_place_and_offset),
      cmocka_unit_test(nothing_crosses_a_barrier),
      cmocka_unit_test(padding_and_a_larger_alignment_take_room),
      cmocka_unit_test(a_layout_that_the_rules_do_not_give_is_not_predictable),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What pins cost, how they are summed up, and how they are set aside. */
#include "analysis/layout/layout.h"
#include "analysis/result/pins.h"
#include "report/report_text.h"
#include "unit.h"
#include "workload.h"

#include <string.h>

enum { VISITS = 30000, SAVING_MISSES = VISITS * WORKLOAD_SCALE, ERROR_MISSES = SAVING_MISSES / 20 };

static struct workload workload;

static int release(void **state) {
  (void)state;
  cf_arena_release(&workload.arena);
  workload = (struct workload){0};
  return 0;
}

static void name_struct(uint32_t index, const char *name) {
  struct cf_struct *record = &workload.profile.structs[index];
  record->name = name;
  record->place = (struct cf_place){"src/node.h", "", 3};
  for (uint32_t i = 0; i < record->field_count; i++) {
    record->members[i].name = record->fields[i].name = cf_format(&workload.arena, "f%u", i);
    record->fields[i].type = "long";
  }
}

/* Two lines, of which visits use only members 1 and 4. Those can meet without moving member 0. */
static uint32_t visit_node(const char *name) {
  uint32_t node = ADD_STRUCT(&workload, SCALAR(8), SCALAR(8), CHARS(48), CHARS(56), SCALAR(8));
  name_struct(node, name);
  for (uint32_t i = 0; i < VISITS; i++) {
    uint64_t object = random_element(&workload, node);
    load_member(&workload, node, object, 1);
    load_member(&workload, node, object, 4);
  }
  return node;
}

static void pin(uint32_t index, enum cf_pin_kind kind, uint32_t first, uint32_t last,
                const char *reason, uint32_t line) {
  struct cf_struct *record = &workload.profile.structs[index];
  CF_APPEND(&workload.arena, record->pins, record->pin_count,
            (struct cf_pin){kind, first, last, reason, {"src/io.c", "", line}, false});
}

static const struct cf_struct_analysis *analysed(uint32_t index) {
  return analysis_of(analyse(&workload, NULL), index);
}

static const struct cf_suppressions *parse(const char *rules) {
  struct cf_error error;
  return cf_suppressions_parse(&workload.arena, "", rules, strlen(rules), &error);
}

/* With each paragraph on one line. */
static const char *report_text(struct cf_report_options options) {
  struct cf_text text = {.arena = &workload.arena};
  struct cf_text joined = {.arena = &workload.arena};
  cf_report_text(&text, cf_report_make(&workload.arena, analyse(&workload, NULL), &options));
  for (const char *at = text.bytes; *at; at += strspn(at, " \n")) {
    size_t word_bytes = strcspn(at, " \n");
    cf_text_printf(&joined, "%.*s ", (int)word_bytes, at);
    at += word_bytes;
  }
  return joined.bytes;
}

static void assert_holds(const char *text, const char *part) {
  if (!strstr(text, part))
    fail_msg("no '%s' in:\n%s", part, text);
}

static uint32_t count_of(const char *text, const char *part) {
  uint32_t count = 0;
  for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
    count++;
  return count;
}

static void assert_whole_saving(uint64_t misses) {
  assert_in_range(misses, SAVING_MISSES - ERROR_MISSES, SAVING_MISSES + ERROR_MISSES);
}

TEST(a_pin_that_forbids_a_better_order_is_priced) {
  uint32_t node = visit_node("node");
  pin(node, CF_PIN_PREFIX, 0, 4, "its bytes pass through fwrite", 7);
  assert_null(analysed(node)->suggestion);
  assert_whole_saving(cf_saving_without_pins(analysed(node)));
}

TEST(a_pin_that_allows_the_best_order_costs_nothing) {
  uint32_t node = visit_node("node");
  pin(node, CF_PIN_PREFIX, 0, 1, "cast", 7);
  assert_whole_saving(analysed(node)->avoidable_misses);
  assert_null(analysed(node)->unpinned_layout);
}

TEST(the_price_includes_what_the_suggestion_saves) {
  uint32_t node = ADD_STRUCT(&workload, SCALAR(8), CHARS(112), SCALAR(8), CHARS(56), SCALAR(8));
  for (uint32_t i = 0; i < VISITS; i++) {
    uint64_t object = random_element(&workload, node);
    for (uint32_t member = 0; member < 5; member += 2)
      load_member(&workload, node, object, member);
  }
  pin(node, CF_PIN_PREFIX, 0, 1, "cast", 7);
  assert_whole_saving(analysed(node)->avoidable_misses);
  assert_whole_saving(cf_saving_without_pins(analysed(node)) / 2);
}

TEST(what_nothing_lifts_is_not_priced) {
  uint32_t by_hand = visit_node("by_hand");
  uint32_t of_system = visit_node("of_system");
  pin(by_hand, CF_PIN_PREFIX, 0, 4, CF_PINNED_BY_HAND, 7);
  pin(by_hand, CF_PIN_PREFIX, 0, 4, "cast", 8);
  pin(of_system, CF_PIN_PREFIX, 0, 4, "cast", 9);
  workload.profile.structs[of_system].flags |= CF_STRUCT_SYSTEM;
  assert_null(analysed(by_hand)->unpinned_layout);
  assert_null(analysed(of_system)->unpinned_layout);
}

/* Either member may move to the other, so a free search breaks the weak pin of one of the two. */
TEST(a_pin_that_another_order_honours_is_not_in_the_way) {
  uint32_t nodes[] = {visit_node("cast"), visit_node("ordered")};
  pin(nodes[0], CF_PIN_PREFIX, 0, 1, "cast", 8);
  pin(nodes[1], CF_PIN_ORDER, 2, 4, "initialised from it", 9);
  for (size_t i = 0; i < 2; i++) {
    pin(nodes[i], CF_PIN_PREFIX, 0, 4, "its bytes pass through fwrite", 7);
    const struct cf_struct_analysis *entry = analysed(nodes[i]);
    assert_whole_saving(cf_saving_without_pins(entry));
    const bool *is_broken =
        cf_layout_broken_pins(&workload.arena, entry->record, entry->unpinned_layout);
    assert_false(is_broken[0]);
    assert_true(is_broken[1]);
  }
}

TEST(a_size_pin_allows_an_order_of_the_same_size) {
  uint32_t node = visit_node("node");
  pin(node, CF_PIN_SIZE, 0, 4, "compared whole", 7);
  assert_whole_saving(analysed(node)->avoidable_misses);
  assert_holds(report_text((struct cf_report_options){0}),
               "Pinned in size: fields may move; compared whole (src/io.c:7)");
}

TEST(a_size_pin_forbids_a_smaller_size_and_padding) {
  uint32_t index = ADD_STRUCT(&workload, CHARS(1), SCALAR(8), CHARS(1));
  const struct cf_struct *record = &workload.profile.structs[index];
  pin(index, CF_PIN_SIZE, 0, 0, "compared whole", 7);
  struct cf_suggestion *layout = cf_layout_present(&workload.arena, record);
  layout->placements[0].member = 1;
  layout->placements[1].member = 0;
  cf_layout_place(record, layout);
  assert_int_equal(layout->size_bytes, 16);
  assert_false(cf_layout_honours_pins(&workload.arena, record, layout));
  layout->padding_after_bytes = 14;
  cf_layout_place(record, layout);
  assert_int_equal(layout->size_bytes, record->size_bytes);
  assert_false(cf_layout_honours_pins(&workload.arena, record, layout));
}

TEST(hundreds_of_pins_take_a_few_lines) {
  uint32_t node = visit_node("node");
  for (uint32_t line = 1; line <= 300; line++) {
    pin(node, CF_PIN_PREFIX, 0, 4,
        cf_format(&workload.arena, "its bytes pass through fwrite (util.c:%u)", line % 7), line);
    pin(node, CF_PIN_PREFIX, 0, 0, cf_format(&workload.arena, "cast to type%u", line), line);
  }
  const char *text = report_text(
      (struct cf_report_options){.patterns = (const char *[]){"node"}, .pattern_count = 1});
  assert_int_equal(count_of(text, "Pinned "), 9);
  assert_holds(text, "It has 292 more pins");
  assert_holds(text, "its bytes pass through fwrite at util.c:1 (src/io.c:1 and 299 more places)");
  assert_holds(text, "apply --unpin=node.h:node PROFILE");
}

TEST(a_doubt_is_marked_and_its_place_can_be_pasted) {
  uint32_t node = visit_node("node");
  pin(node, CF_PIN_PREFIX, 0, 4, "handed to blit", 7);
  workload.profile.structs[node].pins[0].is_doubt = true;
  workload.profile.structs[node].pins[0].place.file = "/top/it's here.c";
  const char *text = report_text((struct cf_report_options){.strip_path_prefix = "/top/"});
  assert_holds(text, "Without these pins, a new layout would avoid");
  assert_holds(text, "Pinned in place: all fields; a doubt: handed to blit (it's here.c:7)");
  assert_holds(text, "--unpin='it'\\''s here.c:7' PROFILE");
}

TEST(a_pinned_struct_is_described_beside_those_with_advice) {
  visit_node("free");
  pin(visit_node("held"), CF_PIN_PREFIX, 0, 4, "cast", 7);
  const char *text = report_text((struct cf_report_options){0});
  assert_int_equal(count_of(text, "#2 struct held"), 1);
  assert_holds(text, "--unpin=src/io.c:7");
  text = report_text((struct cf_report_options){.suppressions = parse("hot-cold:held")});
  assert_null(strstr(text, "--unpin"));
}

TEST(only_the_kind_pin_lifts_pins_and_never_those_by_hand) {
  uint32_t node = visit_node("node");
  pin(node, CF_PIN_PREFIX, 0, 4, "cast", 7);
  pin(node, CF_PIN_BARRIER, 0, 0, CF_PINNED_BY_HAND, 8);
  const struct cf_struct *record = &workload.profile.structs[node];
  cf_suppress_pins(parse("*:node\npin:other"), &workload.profile);
  assert_int_equal(record->pin_count, 2);
  const struct cf_suppressions *rules = parse("pin:node.h:no*");
  cf_suppress_pins(rules, &workload.profile);
  assert_int_equal(record->pin_count, 1);
  assert_string_equal(record->pins[0].reason, CF_PINNED_BY_HAND);
  const char *text = report_text((struct cf_report_options){.suppressions = rules});
  assert_holds(text, "A suppression sets aside 1 pin.");
  assert_holds(text, "Suggested order");
}

#define CASE(name) cmocka_unit_test_teardown(name, release)

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(a_pin_that_forbids_a_better_order_is_priced),
      CASE(a_pin_that_allows_the_best_order_costs_nothing),
      CASE(the_price_includes_what_the_suggestion_saves),
      CASE(what_nothing_lifts_is_not_priced),
      CASE(a_pin_that_another_order_honours_is_not_in_the_way),
      CASE(a_size_pin_allows_an_order_of_the_same_size),
      CASE(a_size_pin_forbids_a_smaller_size_and_padding),
      CASE(hundreds_of_pins_take_a_few_lines),
      CASE(a_doubt_is_marked_and_its_place_can_be_pasted),
      CASE(a_pinned_struct_is_described_beside_those_with_advice),
      CASE(only_the_kind_pin_lifts_pins_and_never_those_by_hand),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

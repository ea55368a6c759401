/* Suppression files, and the patterns that they share with --struct. */
#include "report/matching/pattern.h"
#include "report/matching/suppressions.h"
#include "unit.h"

#include <string.h>

static struct cf_arena arena;
static struct cf_error error;

static bool matches(const char *text, const char *file, const char *name) {
  struct cf_pattern pattern = cf_pattern_parse(&arena, text);
  return cf_pattern_matches(&pattern, file, name);
}

static struct cf_suppressions *parse(const char *text) {
  return cf_suppressions_parse(&arena, "known.supp", text, strlen(text), &error);
}

TEST(a_glob_matches_the_whole_name) {
  assert_true(matches("ord*", "a.h", "order"));
  assert_true(matches("struct order", "a.h", "order"));
  assert_true(matches("node[12]", "a.h", "node2"));
  assert_false(matches("ord", "a.h", "order"));
  assert_false(matches("Node", "a.h", "tree::Node"));
}

TEST(a_name_matches_itself) {
  assert_true(matches("ring<int[4]>", "a.h", "ring<int[4]>"));
  assert_true(matches("(unnamed at a.h:3)", "a.h", "(unnamed at a.h:3)"));
}

TEST(a_file_tells_namesakes_apart) {
  assert_true(matches("list.c:node", "src/list.c", "node"));
  assert_true(matches("src/*.c:tree::Node", "/top/src/list.c", "tree::Node"));
  assert_false(matches("list.c:node", "src/skiplist.c", "node"));
  assert_false(matches("list.c:node", "src/list.c", "edge"));
}

TEST(a_rule_holds_for_its_kind) {
  const struct cf_suppressions *rules = parse("split:order\n*:queue_*");
  assert_true(cf_suppressions_match(rules, CF_FINDING_SPLIT, "a.h", "order"));
  assert_false(cf_suppressions_match(rules, CF_FINDING_HOT_COLD, "a.h", "order"));
  assert_true(cf_suppressions_match(rules, CF_FINDING_FALSE_SHARING, "a.h", "queue_head"));
  assert_false(cf_suppressions_match(NULL, CF_FINDING_SPLIT, "a.h", "order"));
}

TEST(a_file_as_editors_save_it_works) {
  const struct cf_suppressions *rules =
      parse("\xef\xbb\xbfsplit:a\r\n\r\n# why\r\n\t hot-cold : caf\xc3\xa9 # ABI\rsplit:b \n\n");
  assert_true(cf_suppressions_match(rules, CF_FINDING_SPLIT, "", "a"));
  assert_true(cf_suppressions_match(rules, CF_FINDING_HOT_COLD, "", "caf\xc3\xa9"));
  assert_true(cf_suppressions_match(rules, CF_FINDING_SPLIT, "", "b"));
  assert_non_null(parse(""));
}

TEST(a_bad_line_is_named) {
  assert_null(parse("split:a\r\n\r\norder\r\n"));
  assert_string_equal(error.message, "known.supp:3: expected KIND:STRUCT_GLOB, found 'order'");
  assert_null(parse("ra\033ce:order"));
  assert_non_null(strstr(error.message, "known.supp:1: unknown kind 'ra\\x1bce'"));
  assert_null(parse("split: "));
}

TEST(an_unusable_file_is_named) {
  assert_null(cf_suppressions_parse(&arena, "wide.supp", "\xff\xfe*\0:\0", 6, &error));
  assert_non_null(strstr(error.message, "must be UTF-8"));
  assert_null(cf_suppressions_load(&arena, "/dev/zero", &error));
  assert_string_equal(error.message, "/dev/zero: suppressions are over the limit of 1 MiB");
  assert_null(cf_suppressions_load(&arena, "/", &error));
  assert_string_equal(error.message, "/: Is a directory");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_glob_matches_the_whole_name),
      cmocka_unit_test(a_name_matches_itself),
      cmocka_unit_test(a_file_tells_namesakes_apart),
      cmocka_unit_test(a_rule_holds_for_its_kind),
      cmocka_unit_test(a_file_as_editors_save_it_works),
      cmocka_unit_test(a_bad_line_is_named),
      cmocka_unit_test(an_unusable_file_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

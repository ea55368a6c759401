#include "cachefrag/copies/paths.h"
#include "cachefrag/tune/candidates.h"
#include "support/numbers.h"

#include "unit.h"

#include <math.h>

static struct cf_arena arena;

static const char *moved(const char *from, const char *text) {
  struct cf_path_moves moves = {0};
  cf_add_path_move(&arena, &moves, "/bin/cc", "/stand-in");
  cf_add_path_move(&arena, &moves, from, "/copy/src");
  return cf_move_paths(&arena, &moves, text);
}

TEST(a_path_moves_wherever_a_build_would_write_it) {
  assert_string_equal(moved("/src", "/src"), "/copy/src");
  assert_string_equal(moved("/src", "cd /src/src && /bin/cc -I/src -isystem\"/src/a\" >/src/log"),
                      "cd /copy/src/src && /stand-in -I/copy/src -isystem\"/copy/src/a\" "
                      ">/copy/src/log");
  assert_string_equal(moved("/src", "P=/src:/src/b;-Wl,-rpath,/src\r\n-DD=\\\"/src\\\""),
                      "P=/copy/src:/copy/src/b;-Wl,-rpath,/copy/src\r\n-DD=\\\"/copy/src\\\"");
  assert_string_equal(moved("/src", "#!/src/a file:///src/b sqlite:////src/../src/c"),
                      "#!/copy/src/a file:///copy/src/b sqlite:////copy/src/c");
  assert_string_equal(moved("/src", "${top:-/src}"), "${top:-/copy/src}");
  assert_string_equal(moved("/src", "$(DESTDIR)/src \"$ENV{DESTDIR}/src/a\" \"$DESTDIR\"/src"),
                      "$(DESTDIR)/copy/src \"$ENV{DESTDIR}/copy/src/a\" \"$DESTDIR\"/copy/src");
}

TEST(a_path_moves_with_the_escapes_of_make_and_ninja) {
  assert_string_equal(moved("/my é", "\"/my é\" /my\\ é/a.c /my$ é/b.c"),
                      "\"/copy/src\" /copy/src/a.c /copy/src/b.c");
}

TEST(another_path_that_holds_the_same_text_stays) {
  const char *text =
      "/usr/src /src2 /src.old /src-b /srcé ../src $(top)/src ${top}/src "
      "\"$top\"/src sub-dir/src /usr/bin/cc /bin/ccache http://src/a /src/../data /sr";
  assert_ptr_equal(moved("/src", text), text);
}

static struct cf_candidates candidates_of(const char *single_quoted_json) {
  char *text = cf_arena_string(&arena, single_quoted_json);
  for (char *quote; (quote = strchr(text, '\''));)
    *quote = '"';
  json_t *report = json_loads(text, 0, NULL);
  assert_non_null(report);
  struct cf_candidates list = cf_list_candidates(&arena, report, 1000);
  json_decref(report);
  return list;
}

static void assert_titles(struct cf_candidates list, const char *const *titles, size_t count) {
  assert_int_equal(list.count, count);
  for (size_t i = 0; i < count; i++)
    assert_string_equal(list.items[i].title, titles[i]);
}

TEST(changes_are_ranked_by_time_and_memory_with_the_kinds_mixed) {
  struct cf_candidates list = candidates_of(
      "{'misses': 100, 'structs': ["
      "{'keyword': 'struct', 'name': 'a', 'findings': [{'kind': 'pool', 'time_saving': 0.3}]},"
      "{'keyword': 'struct', 'name': 'b', 'findings': [{'kind': 'pool', 'time_saving': 0.4},"
      "  {'kind': 'hot-cold', 'avoidable_misses': 50}, {'kind': 'align'}]},"
      "{'keyword': 'class', 'name': 'c', 'findings': ["
      "  {'kind': 'shrink', 'order': [], 'time_saving': 0, 'bytes_saving': 400}]}]}");
  static const char *const titles[] = {"pool struct b", "shrink class c", "pool struct a",
                                       "reorder struct b", "align struct b"};
  assert_titles(list, titles, CF_LENGTH(titles));
  assert_true(list.items[0].time_saving == 0.4 && isnan(list.items[0].bytes_saving));
}

TEST(a_change_is_slight_only_where_both_its_gains_are_known_to_be) {
  struct cf_candidates list =
      candidates_of("{'structs': [{'keyword': 'struct', 'name': 'a', 'findings': ["
                    "  {'kind': 'pool', 'time_saving': 0.02},"
                    "  {'kind': 'shrink', 'order': [], 'time_saving': 0, 'bytes_saving': 30},"
                    "  {'kind': 'split', 'time_saving': 0.005, 'bytes_saving': 10},"
                    "  {'kind': 'align', 'time_saving': 0.005}, {'kind': 'hot-cold'}]}]}");
  static const bool are_slight[] = {false, false, true, true, false};
  assert_int_equal(list.count, CF_LENGTH(are_slight));
  for (size_t i = 0; i < list.count; i++)
    assert_int_equal(list.items[i].is_slight, are_slight[i]);
}

TEST(an_order_that_may_slow_sweeps_is_slight_only_where_they_hardly_wait) {
  struct cf_candidates list =
      candidates_of("{'structs': [{'keyword': 'struct', 'name': 'a', 'wait_share': 0.3,"
                    "  'suggestion': {'may_slow_sweeps': true}, 'findings': [{'kind': 'hot-cold', "
                    "'time_saving': 0}]},"
                    "{'keyword': 'struct', 'name': 'b', 'wait_share': 0.001,"
                    "  'suggestion': {'may_slow_sweeps': true}, 'findings': [{'kind': 'hot-cold', "
                    "'time_saving': 0}]}]}");
  assert_int_equal(list.count, 2);
  assert_false(list.items[0].is_slight);
  assert_true(list.items[1].is_slight);
}

TEST(advice_is_no_change_and_one_change_answers_all_false_sharing) {
  struct cf_candidates list =
      candidates_of("{'structs': [{'keyword': 'struct', 'name': 'a', 'findings': ["
                    "{'kind': 'embed'}, {'kind': 'shrink', 'trim': {}},"
                    "{'kind': 'false-sharing'}, {'kind': 'false-sharing'}]}]}");
  assert_titles(list, (const char *const[]){"unshare struct a"}, 1);
}

TEST(a_split_excludes_the_other_changes_of_its_own_struct) {
  struct cf_candidates list = candidates_of(
      "{'structs': [{'keyword': 'struct', 'name': 'a', 'file': 'x.c', 'findings': ["
      "  {'kind': 'split'}, {'kind': 'pool'}, {'kind': 'hot-cold'}]},"
      "{'keyword': 'struct', 'name': 'a', 'file': 'y.c', 'findings': [{'kind': 'pool'}]}]}");
  static const char *const titles[] = {"split struct x.c:a", "pool struct x.c:a",
                                       "reorder struct x.c:a", "pool struct y.c:a"};
  assert_titles(list, titles, CF_LENGTH(titles));
  assert_true(cf_exclude_each_other(&list.items[0], &list.items[1]));
  assert_true(cf_exclude_each_other(&list.items[2], &list.items[0]));
  assert_false(cf_exclude_each_other(&list.items[1], &list.items[2]));
  assert_false(cf_exclude_each_other(&list.items[0], &list.items[3]));
}

TEST(the_costly_structs_that_offer_no_change_are_named) {
  struct cf_candidates list =
      candidates_of("{'structs': [{'keyword': 'struct', 'name': 'a', 'wait_share': 0.3, "
                    "'findings': [{'kind': 'pool'}]},"
                    "{'keyword': 'struct', 'name': 'b', 'wait_share': 0.2, 'verdict': 'leave it', "
                    "'saving_without_pins': 9},"
                    "{'keyword': 'struct', 'name': 'c', 'wait_share': 0.001, 'misses': 5}]}");
  assert_int_equal(list.left_alone_count, 1);
  assert_string_equal(list.left_alone[0], "struct b (waited for in 20% of the run): leave it");
  assert_true(list.do_pins_cost);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_path_moves_wherever_a_build_would_write_it),
      cmocka_unit_test(a_path_moves_with_the_escapes_of_make_and_ninja),
      cmocka_unit_test(another_path_that_holds_the_same_text_stays),
      cmocka_unit_test(changes_are_ranked_by_time_and_memory_with_the_kinds_mixed),
      cmocka_unit_test(a_change_is_slight_only_where_both_its_gains_are_known_to_be),
      cmocka_unit_test(an_order_that_may_slow_sweeps_is_slight_only_where_they_hardly_wait),
      cmocka_unit_test(advice_is_no_change_and_one_change_answers_all_false_sharing),
      cmocka_unit_test(a_split_excludes_the_other_changes_of_its_own_struct),
      cmocka_unit_test(the_costly_structs_that_offer_no_change_are_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

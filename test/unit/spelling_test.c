/* How the text report spells paths and long C++ names. */
#include "report/spelling/names.h"
#include "report/spelling/paths.h"
#include "support/numbers.h"
#include "unit.h"

static struct cf_arena arena;

TEST(a_tidy_path_has_no_needless_step) {
  static const char *const cases[][2] = {{"src/../include/a.h", "include/a.h"},
                                         {"./a.c", "a.c"},
                                         {"/top//src/./a.c", "/top/src/a.c"},
                                         {"../../a/../b.c", "../../b.c"},
                                         {"a/../../b.c", "../b.c"},
                                         {"/../a.c", "/a.c"},
                                         {".hidden/..c/a", ".hidden/..c/a"},
                                         {"/top/..", "/"},
                                         {"a", "a"},
                                         {"", ""}};
  for (size_t i = 0; i < CF_LENGTH(cases); i++)
    assert_string_equal(cf_tidy_path(&arena, cases[i][0]), cases[i][1]);
}

TEST(paths_are_relative_to_the_project_only_at_their_start) {
  const char *prefix = cf_anchored_prefix(&arena, "/src/");
  assert_string_equal(cf_short_path(&arena, prefix, "/src/lib/../a.h"), "a.h");
  assert_string_equal(cf_short_path(&arena, prefix, "/usr/src/a.h"), "/usr/src/a.h");
  assert_string_equal(cf_short_path(&arena, prefix, "lib/src/a.h"), "lib/src/a.h");
  prefix = cf_anchored_prefix(&arena, "/top/build/");
  assert_string_equal(cf_short_path(&arena, prefix, "/top/lib/a.c"), "../lib/a.c");
}

TEST(a_users_prefix_matches_anywhere_tidy_or_not) {
  assert_string_equal(cf_short_path(&arena, "src/", "/usr/src/./a.h"), "a.h");
  assert_string_equal(cf_short_path(&arena, "src/../", "/top/src/../lib/a.h"), "lib/a.h");
  assert_string_equal(cf_short_path(&arena, "/top/lib/", "/top/src/../lib/a.h"), "a.h");
}

TEST(the_path_in_a_reason_is_short_too) {
  assert_string_equal(cf_with_short_path(&arena, "/top/", "cast (twice) (/top/src/../a.h:7)"),
                      "cast (twice) (a.h:7)");
  assert_string_equal(cf_with_short_path(&arena, NULL, "cast (a/../b)"), "cast (a/../b)");
}

TEST(the_project_holds_the_sources_and_ignores_what_lies_far_away) {
  struct cf_unit units[] = {{"/top/build", "/top/src/a.c", .use_count = 2},
                            {"/opt/lib", "/opt/lib/b.c", .use_count = 1}};
  struct cf_profile profile = {.units = units, .unit_count = 2};
  assert_string_equal(cf_project_folder(&arena, &profile), "/top/");
  assert_true(cf_all_paths_start_at(&arena, &profile, "/top/"));
  units[0].main_file = "../src/a.c";
  assert_string_equal(cf_project_folder(&arena, &profile), "/top/build/");
  units[1].main_file = "b.c";
  assert_false(cf_all_paths_start_at(&arena, &profile, "/top/build/"));
  units[0].directory = "/";
  assert_null(cf_project_folder(&arena, &profile));
}

TEST(a_containers_inner_type_is_named_for_the_users) {
  static const char *const cases[][2] = {
      {"std::_List_node<shop::Order>", "std::list<shop::Order> node"},
      {"std::_Rb_tree_node<std::pair<const int, Box<a, b>>>", "std::map<int, Box<a, b>> node"},
      {"std::_Rb_tree_node<Order>", "std::set<Order> node"},
      {"std::__tree_node<std::__value_type<int, Order>, void *>", "std::map<int, Order> node"},
      {"std::__detail::_Hash_node<Order, false>", "std::unordered_set<Order> node"},
      {"std::_Vector_base<Watch, std::allocator<Watch>>::_Vector_impl_data",
       "std::vector<Watch> header"},
      {"std::_Rb_tree_node_base", "std::map and set links"},
      {"std::_List_node<Order>::_M_valptr", "std::_List_node<Order>::_M_valptr"},
      {"mine::_List_node<Order>", "mine::_List_node<Order>"}};
  for (size_t i = 0; i < CF_LENGTH(cases); i++)
    assert_string_equal(cf_short_name(&arena, cases[i][0], 60), cases[i][1]);
}

TEST(a_long_name_loses_the_least_that_makes_it_fit) {
  const char *name = "store::Table<shop::Order, std::less<shop::Order>>::Row";
  assert_string_equal(cf_short_name(&arena, name, 60), name);
  assert_string_equal(cf_short_name(&arena, name, 40), "store::Table<Order, less<Order>>::Row");
  assert_string_equal(cf_short_name(&arena, name, 30), "Table<Order, less<Order>>::Row");
  assert_string_equal(cf_short_name(&arena, name, 24), "Table<Order, ...>::Row");
  assert_string_equal(cf_short_name(&arena, name, 1), "Table<...>::Row");
  assert_string_equal(cf_short_name(&arena, "a::operator<", 1), "operator<");
  assert_string_equal(cf_short_name(&arena, "std::_List_node<((", 1), "_List_node<((");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_tidy_path_has_no_needless_step),
      cmocka_unit_test(paths_are_relative_to_the_project_only_at_their_start),
      cmocka_unit_test(a_users_prefix_matches_anywhere_tidy_or_not),
      cmocka_unit_test(the_path_in_a_reason_is_short_too),
      cmocka_unit_test(the_project_holds_the_sources_and_ignores_what_lies_far_away),
      cmocka_unit_test(a_containers_inner_type_is_named_for_the_users),
      cmocka_unit_test(a_long_name_loses_the_least_that_makes_it_fit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

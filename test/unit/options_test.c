#include "collect/system/options.h"
#include "support/numbers.h"
#include "unit.h"

#include <stdio.h>
#include <string.h>

struct parsed {
  struct cf_options options;
  int complaint_count;
  char last_word[64];
  const char *last_problem;
};

static void note(void *context, const char *word, size_t word_bytes, const char *problem) {
  struct parsed *parsed = context;
  parsed->complaint_count++;
  snprintf(parsed->last_word, sizeof parsed->last_word, "%.*s", (int)word_bytes, word);
  parsed->last_problem = problem;
}

static const struct parsed *parse(const char *text) {
  static struct parsed parsed;
  memset(&parsed, 0, sizeof parsed);
  cf_options_set_defaults(&parsed.options);
  cf_options_parse(&parsed.options, text, note, &parsed);
  return &parsed;
}

TEST(defaults_report_and_sample) {
  const struct parsed *parsed = parse(" :,\r\n");
  assert_int_equal(parsed->complaint_count, 0);
  assert_true(parsed->options.report);
  assert_int_equal(parsed->options.sampling_rate, 100);
  assert_int_equal(parsed->options.color, CF_COLOR_AUTO);
  assert_string_equal(parsed->options.profile, "");
}

TEST(every_separator_works_and_the_last_value_wins) {
  const struct parsed *parsed =
      parse("top=1:report=no,color=1 cache_size=48K\ttop=007\r\nhelp=true");
  assert_int_equal(parsed->complaint_count, 0);
  assert_int_equal(parsed->options.top, 7);
  assert_int_equal(parsed->options.cache_size, 48 * 1024);
  assert_int_equal(parsed->options.color, CF_COLOR_ALWAYS);
  assert_false(parsed->options.report);
  assert_true(parsed->options.help);
}

TEST(quotes_keep_separators) {
  const struct parsed *parsed = parse("profile='a b:\"c\"' log_path=\"it's, here\" suppressions=");
  assert_int_equal(parsed->complaint_count, 0);
  assert_string_equal(parsed->options.profile, "a b:\"c\"");
  assert_string_equal(parsed->options.log_path, "it's, here");
}

TEST(a_bad_option_is_named_and_changes_nothing) {
  static const char *const words[] = {"top",
                                      "top=",
                                      "top=-1",
                                      "top=1x",
                                      "top=K",
                                      "=1",
                                      "topp=1",
                                      "exitcode=256",
                                      "line_size=48",
                                      "line_size=8",
                                      "cache_size=1",
                                      "precision=9",
                                      "report=2",
                                      "color=red",
                                      "profile='open",
                                      "top=4294967297",
                                      "top=18446744073709551617M"};
  static struct cf_options defaults;
  cf_options_set_defaults(&defaults);
  for (size_t i = 0; i < CF_LENGTH(words); i++) {
    const struct parsed *parsed = parse(words[i]);
    assert_int_equal(parsed->complaint_count, 1);
    assert_string_equal(parsed->last_word, words[i]);
    assert_memory_equal(&parsed->options, &defaults, sizeof defaults);
  }
}

TEST(a_path_may_fill_its_buffer_but_no_more) {
  static char text[CF_PATH_BYTES + 16] = "profile=";
  char *value = text + strlen(text);
  memset(value, 'x', CF_PATH_BYTES - 1);
  assert_string_equal(parse(text)->options.profile, value);
  value[CF_PATH_BYTES - 1] = 'x';
  assert_string_equal(parse(text)->last_problem, "the value is too long");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(defaults_report_and_sample),
      cmocka_unit_test(every_separator_works_and_the_last_value_wins),
      cmocka_unit_test(quotes_keep_separators),
      cmocka_unit_test(a_bad_option_is_named_and_changes_nothing),
      cmocka_unit_test(a_path_may_fill_its_buffer_but_no_more),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The text report, from analyses that are written out here, so that no model stands between. */
#include "profile/census.h"
#include "report/printer.h"
#include "report/report_text.h"
#include "support/numbers.h"
#include "support/printable.h"
#include "unit.h"

enum { STRUCTS = 12, MAX_LINES = 120 };

static struct cf_arena arena;

/* Fields f0, f1, ... of 8 bytes each; every `hot_period`th is hot. */
static struct cf_struct *make_record(const char *name, uint32_t field_count, uint32_t hot_period) {
  struct cf_struct *record = CF_NEW(&arena, struct cf_struct, 1);
  *record = (struct cf_struct){.id = cf_hash_bytes(name, strlen(name)),
                               .name = name,
                               .place = {"src/book.h", "", 12},
                               .size_bytes = field_count * UINT64_C(8),
                               .align_bytes = 8,
                               .members = CF_NEW(&arena, struct cf_member, field_count),
                               .fields = CF_NEW(&arena, struct cf_field, field_count),
                               .member_count = field_count,
                               .field_count = field_count};
  for (uint32_t i = 0; i < field_count; i++) {
    const char *field = cf_format(&arena, "f%u", i);
    record->members[i] = (struct cf_member){field, i * UINT64_C(64), 64, .align_bytes = 8};
    record->fields[i] = (struct cf_field){
        field, "long", i * UINT64_C(64), 8, .member = i, .counts = {i % hot_period ? 0 : 4000000}};
  }
  return record;
}

static struct cf_analysis *make_analysis(void) {
  static struct cf_site site = {CF_NONE, .variable = "hits", .place = {"src/book.c", "match", 88}};
  static const struct cf_profile profile = {.sites = &site, .site_count = 1};
  struct cf_analysis *analysis = CF_NEW(&arena, struct cf_analysis, 1);
  *analysis = (struct cf_analysis){.profile = &profile,
                                   .cache = {64, 32768, 8},
                                   .misses = 19000000,
                                   .structs = CF_NEW(&arena, struct cf_struct_analysis, STRUCTS)};
  return analysis;
}

static struct cf_struct_analysis *add_struct(struct cf_analysis *analysis,
                                             const struct cf_struct *record) {
  struct cf_struct_analysis *entry = &analysis->structs[analysis->struct_count++];
  *entry = (struct cf_struct_analysis){
      .record = record, .count = cf_struct_count(record), .has_misses = true, .misses = 16000000};
  return entry;
}

static struct cf_finding make_finding(enum cf_finding_kind kind, uint64_t misses) {
  static uint32_t first_field;
  struct cf_sharing_side side = {CF_NONE, CF_NONE, .stack = CF_NONE, .writes = true};
  return (struct cf_finding){.kind = kind,
                             .fields = &first_field,
                             .field_count = 1,
                             .avoidable_misses = misses,
                             .stack = CF_NONE,
                             .sides = {side, side}};
}

/* A split keeps the first half of the fields. */
static void add_proposal(const struct cf_struct_analysis *entry, struct cf_finding *finding) {
  static const struct cf_pool_plan pool = {24, 8, true};
  static const struct cf_align_plan align = {64, 64, 0.5};
  uint32_t count = entry->record->member_count;
  uint32_t *members = CF_NEW(&arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++)
    members[i] = i;
  struct cf_split_plan *split = CF_NEW(&arena, struct cf_split_plan, 1);
  *split = (struct cf_split_plan){.hot_members = members,
                                  .cold_members = members + count / 2,
                                  .hot_member_count = count / 2,
                                  .cold_member_count = count - count / 2,
                                  .suits_first_use = true,
                                  .suits_array_per_field = true};
  finding->split = finding->kind == CF_FINDING_SPLIT ? split : NULL;
  finding->pool = finding->kind == CF_FINDING_POOL ? &pool : NULL;
  finding->align = finding->kind == CF_FINDING_ALIGN ? &align : NULL;
  finding->order = finding->kind == CF_FINDING_SHRINK ? entry->suggestion : NULL;
}

/* With a suggestion that reverses the fields. */
static void add_finding(struct cf_struct_analysis *entry, enum cf_finding_kind kind,
                        uint64_t misses) {
  uint32_t count = entry->record->member_count;
  CF_APPEND(&arena, entry->findings, entry->finding_count, make_finding(kind, misses));
  entry->avoidable_misses += misses;
  entry->suggestion = CF_NEW(&arena, struct cf_suggestion, 1);
  entry->suggestion->size_bytes = entry->record->size_bytes;
  entry->suggestion->placements = CF_NEW(&arena, struct cf_placement, count);
  for (uint32_t i = 0; i < count; i++)
    entry->suggestion->placements[i] =
        (struct cf_placement){.member = count - 1 - i, .offset_bits = i * UINT64_C(64)};
  add_proposal(entry, &entry->findings[entry->finding_count - 1]);
}

static const char *text_of(const struct cf_analysis *analysis, struct cf_report_options options) {
  struct cf_text text = {.arena = &arena};
  cf_report_text(&text, cf_report_make(&arena, analysis, &options));
  return text.bytes;
}

static const char *default_text(const struct cf_analysis *analysis) {
  return text_of(analysis, (struct cf_report_options){0});
}

static void assert_holds(const char *text, const char *part) {
  if (!strstr(text, part))
    fail_msg("no '%s' in:\n%s", part, text);
}

static struct cf_report *suppressed(const struct cf_analysis *analysis, const char *rules) {
  struct cf_error error;
  struct cf_report_options options = {
      .suppressions = cf_suppressions_parse(&arena, "", rules, strlen(rules), &error)};
  return cf_report_make(&arena, analysis, &options);
}

TEST(numbers_are_rounded_to_few_digits) {
  assert_string_equal(cf_rounded(&arena, 9999), "9999");
  assert_string_equal(cf_rounded(&arena, 12499), "12K");
  assert_string_equal(cf_rounded(&arena, 999500), "1.0M");
  assert_string_equal(cf_rounded(&arena, 9960000), "10M");
  assert_string_equal(cf_rounded(&arena, UINT64_MAX), "18E");
  assert_string_equal(cf_percent(&arena, 0.001), "<1%");
}

TEST(only_harmless_characters_are_printed) {
  assert_string_equal(cf_printable(&arena, "caf\xc3\xa9 \xf0\x9f\x8d\xb5"),
                      "caf\xc3\xa9 \xf0\x9f\x8d\xb5");
  assert_string_equal(cf_printable(&arena, "a\033[2J\n"), "a\\x1b[2J\\x0a");
  assert_string_equal(cf_printable(&arena, "\xc2\x9b\xe9"), "\\xc2\\x9b\\xe9");
  assert_string_equal(cf_printable(&arena, "\xc0\xaf\xed\xa0\x80"), "\\xc0\\xaf\\xed\\xa0\\x80");
}

TEST(it_leads_with_what_to_do_and_ends_with_the_summary) {
  struct cf_analysis *analysis = make_analysis();
  add_finding(add_struct(analysis, make_record("order", 9, 8)), CF_FINDING_HOT_COLD, 12000000);
  const char *text =
      text_of(analysis, (struct cf_report_options){.pid = 7, .strip_path_prefix = "src/"});
  assert_ptr_equal(strstr(text, "==7== cachefrag: 1 of 1 struct wastes cache lines\n"), text);
  assert_holds(text, "#1 struct order  book.h:12  72 bytes\n   Reorder its fields to avoid 12M of");
  assert_holds(text, "- line 1\n       64     8  f8      4.0M      0  ########\n");
  assert_holds(text, "f8, f7, f6, f5, f4, f3, f2, f1 | f0\n");
  assert_string_equal(strstr(text, "SUMMARY"),
                      "SUMMARY: cachefrag: 1 struct, 12M of 19M L1 misses avoidable\n");
  assert_null(strchr(text, '\033'));
  assert_non_null(strchr(text_of(analysis, (struct cf_report_options){.color = true}), '\033'));
}

TEST(it_says_when_there_is_nothing_to_do_and_when_samples_are_few) {
  struct cf_analysis *analysis = make_analysis();
  add_struct(analysis, make_record("order", 2, 1));
  analysis->basis = CF_BASIS_TOO_FEW_SAMPLES;
  assert_holds(default_text(analysis), "Too few samples");
  assert_holds(default_text(analysis), "SUMMARY: cachefrag: nothing to do in 1 struct\n");
}

TEST(holes_are_shown) {
  struct cf_analysis *analysis = make_analysis();
  struct cf_struct *record = make_record("order", 2, 1);
  record->fields[0].size_bytes = 1;
  record->fields[1].size_bytes = 4;
  add_struct(analysis, record);
  assert_holds(default_text(analysis), "        1     7  (hole)\n");
  assert_holds(default_text(analysis), "       12     4  (hole)\n");
}

TEST(cold_runs_are_folded_unless_the_struct_is_asked_for) {
  struct cf_analysis *analysis = make_analysis();
  add_struct(analysis, make_record("order", 101, 50));
  assert_holds(default_text(analysis), "        8   392  f1 +48 more");
  assert_holds(default_text(analysis), "      400     8  f50 ");
  const char *pattern = "ord*";
  const char *full =
      text_of(analysis, (struct cf_report_options){.patterns = &pattern, .pattern_count = 1});
  assert_holds(full, "f49");
  assert_holds(full, " 4000000 ");
}

TEST(a_lone_cold_field_is_not_folded_with_its_hole) {
  struct cf_analysis *analysis = make_analysis();
  struct cf_struct *record = make_record("order", 40, 2);
  record->fields[1].size_bytes = 4;
  add_struct(analysis, record);
  assert_holds(default_text(analysis), "        8     4  f1 ");
  assert_holds(default_text(analysis), "       12     4  (hole)\n");
}

TEST(names_cannot_drive_the_terminal) {
  struct cf_analysis *analysis = make_analysis();
  struct cf_struct *record = make_record("a\033[2J", 2, 1);
  record->place.file = record->fields[0].name = record->members[0].name = "b\033\r";
  CF_APPEND(&arena, record->pins, record->pin_count,
            (struct cf_pin){CF_PIN_LAST, 1, 1, "c\033", record->place, false});
  add_finding(add_struct(analysis, record), CF_FINDING_HOT_COLD, 1);
  assert_null(strpbrk(default_text(analysis), "\033\r"));
}

TEST(a_suppression_takes_its_advice_and_its_rank_along) {
  struct cf_analysis *analysis = make_analysis();
  add_finding(add_struct(analysis, make_record("order", 9, 8)), CF_FINDING_HOT_COLD, 900);
  add_finding(add_struct(analysis, make_record("trade", 9, 8)), CF_FINDING_HOT_COLD, 100);
  CF_APPEND(&arena, analysis->loose_findings, analysis->loose_finding_count,
            make_finding(CF_FINDING_FALSE_SHARING, 5));
  assert_int_equal(suppressed(analysis, "split:*")->finding_count, 3);
  assert_int_equal(suppressed(analysis, "*:*")->finding_count, 0);
  const struct cf_report *report = suppressed(analysis, "hot-cold:order\nfalse-sharing:hits");
  assert_int_equal(report->finding_count, 1);
  assert_int_equal(report->suppressed_count, 2);
  assert_string_equal(report->analysis.structs[0].record->name, "trade");
  assert_null(report->analysis.structs[1].suggestion);
  assert_int_equal(analysis->structs[0].finding_count, 1);
}

TEST(structs_are_ranked_by_the_chosen_key) {
  struct cf_analysis *analysis = make_analysis();
  add_struct(analysis, make_record("busy", 9, 1));
  add_struct(analysis, make_record("uneven", 9, 8))->difference_score = 5;
  add_finding(add_struct(analysis, make_record("missing", 9, 8)), CF_FINDING_HOT_COLD, 100);
  assert_holds(default_text(analysis), "#1 struct missing");
  assert_holds(text_of(analysis, (struct cf_report_options){.ranking = CF_RANK_COUNT}),
               "#1 struct busy");
  assert_holds(text_of(analysis, (struct cf_report_options){.ranking = CF_RANK_SCORE}),
               "#1 struct uneven");
}

static void assert_lacks(const char *text, const char *part) {
  if (strstr(text, part))
    fail_msg("'%s' in:\n%s", part, text);
}

static struct cf_analysis *make_timed_analysis(void) {
  struct cf_analysis *analysis = make_analysis();
  analysis->timing = CF_TIMING_MEASURED;
  analysis->user_ns = 2e9;
  analysis->waits.share = 0.6;
  return analysis;
}

TEST(the_answer_is_the_change_that_saves_most_time) {
  struct cf_analysis *analysis = make_timed_analysis();
  struct cf_struct_analysis *slow = add_struct(analysis, make_record("slow", 9, 8));
  struct cf_struct_analysis *curable = add_struct(analysis, make_record("Box<a b>", 9, 8));
  add_finding(slow, CF_FINDING_HOT_COLD, 9000000);
  add_finding(curable, CF_FINDING_POOL, 1900000);
  slow->waits.share = 0.4;
  curable->waits.share = 0.2;
  curable->findings->time_saving = 0.15;
  curable->findings->bytes_saving = 3 << 20;
  const char *text = default_text(analysis);
  assert_holds(text,
               "   Waiting for memory takes 60% of the run's 2.0 s of user CPU time.\n\n"
               "   Change first  struct Box<a b> (src/book.h:12): allocate it from a pool\n"
               "   Expect        about 15% less time, 3.0 MiB less memory and 10% fewer L1 misses\n"
               "   To patch      cachefrag apply --allow=pool --struct='Box<a b>' PROFILE");
  assert_holds(strstr(text, "#2 struct Box"), "#1 struct slow");
  curable->findings->time_saving = 0.7;
  curable->heap_time_saving = analysis->heap_time_saving = 0.5;
  assert_holds(default_text(analysis), "Expect        about 70% less time");
  assert_holds(default_text(analysis), "70% of the time, as allocating");
  curable->findings->time_saving = 0;
  curable->findings->bytes_saving = 0;
  assert_holds(default_text(analysis), "Change first  struct slow");
  assert_holds(default_text(analysis), "47% fewer L1 misses, but no gain in time\n");
}

TEST(an_order_that_may_slow_sweeps_is_not_said_to_save_no_time) {
  struct cf_analysis *analysis = make_timed_analysis();
  struct cf_struct_analysis *entry = add_struct(analysis, make_record("swept", 9, 8));
  add_finding(entry, CF_FINDING_HOT_COLD, 9000000);
  entry->waits.share = 0.4;
  assert_holds(default_text(analysis), "saves no time: the slow misses would remain.");
  entry->suggestion->may_slow_sweeps = true;
  assert_holds(default_text(analysis), "The advice may save time or lose it.");
  assert_holds(default_text(analysis), "misses, but no sure gain in time\n");
  assert_holds(default_text(analysis), "; no sure gain in time\n");
}

TEST(advice_that_saves_no_time_does_not_hide_the_costliest_struct) {
  struct cf_analysis *analysis = make_timed_analysis();
  struct cf_struct *record = make_record("held", 9, 8);
  CF_APPEND(&arena, record->pins, record->pin_count,
            (struct cf_pin){CF_PIN_PREFIX, 0, 8, "it is saved", {"", "", 0}, false});
  add_struct(analysis, record)->waits.share = 0.4;
  struct cf_struct_analysis *cheap = add_struct(analysis, make_record("cheap", 9, 8));
  add_finding(cheap, CF_FINDING_HOT_COLD, 1000);
  assert_holds(default_text(analysis),
               "The costliest is struct held (src/book.h:12), but its order is pinned.");
  cheap->waits.share = cheap->findings->time_saving = 0.1;
  assert_lacks(default_text(analysis), "The costliest");
  assert_holds(text_of(analysis, (struct cf_report_options){.max_structs = 2}),
               "all fields; it is saved\n");
}

TEST(no_patch_is_promised_for_a_change_by_hand) {
  struct cf_analysis *analysis = make_analysis();
  struct cf_struct *record = make_record("order", 9, 8);
  CF_APPEND(&arena, record->edit_limits, record->edit_limit_count,
            (struct cf_pin){CF_PIN_PREFIX, 0, 8, "a macro defines it", record->place, false});
  add_finding(add_struct(analysis, record), CF_FINDING_HOT_COLD, 100);
  assert_holds(default_text(analysis), "To patch      make the change by hand");
  assert_lacks(default_text(analysis), "layout.diff");
  CF_APPEND(&arena, analysis->loose_findings, analysis->loose_finding_count,
            make_finding(CF_FINDING_FALSE_SHARING, 500));
  assert_holds(default_text(analysis), "Change first  hits (used at src/book.c:88): give each");
}

TEST(without_advice_the_answer_says_why) {
  struct cf_analysis *analysis = make_analysis();
  struct cf_struct_analysis *entry = add_struct(analysis, make_record("order", 9, 8));
  assert_holds(default_text(analysis),
               "The costliest is struct order (src/book.h:12), but no order");
  entry->misses = 7;
  analysis->unowned_misses = 18000000;
  assert_holds(default_text(analysis), "No struct costs enough");
  assert_holds(default_text(analysis), "Most misses (95%) are on memory of no");
}

TEST(a_census_far_below_the_working_set_is_not_called_the_peak) {
  static struct cf_allocation_site site = {.place = {"made.c", "make", 7}, .allocator = "malloc"};
  static const struct cf_struct_census census = {
      .peak = {.objects = 16, .bytes = 1536}, .sites = &site, .site_count = 1};
  struct cf_analysis *analysis = make_analysis();
  struct cf_struct *record = make_record("order", 4, 4);
  record->census = &census;
  struct cf_struct_analysis *entry = add_struct(analysis, record);
  entry->working_set.whole.bytes = 2048;
  assert_holds(default_text(analysis), "At their peak, 16 objects take 1.5 KiB");
  entry->working_set.whole.bytes = 48 << 20;
  assert_holds(default_text(analysis), "may have missed others");
}

TEST(a_struct_that_may_lie_between_the_samples_is_not_said_to_seldom_miss) {
  struct cf_analysis *analysis = make_analysis();
  struct cf_struct_analysis *entry = add_struct(analysis, make_record("order", 4, 4));
  entry->misses = 900;
  entry->possible_misses = 1000000;
  assert_holds(default_text(analysis), "Leave it: it was hardly sampled.\n");
  entry->possible_misses = 1000;
  assert_holds(default_text(analysis), "Leave it: it seldom misses. It has 900 L1 misses.");
}

TEST(only_structs_that_cost_and_can_be_edited_get_tables) {
  struct cf_analysis *analysis = make_analysis();
  struct cf_struct *system = make_record("library", 2, 1);
  system->flags = CF_STRUCT_SYSTEM;
  add_struct(analysis, system);
  struct cf_struct_analysis *cheap = add_struct(analysis, make_record("cheap", 2, 1));
  cheap->misses = 7;
  assert_lacks(default_text(analysis), "offset");
  assert_lacks(default_text(analysis), "struct cheap");
  const char *pattern = "library";
  assert_holds(
      text_of(analysis, (struct cf_report_options){.patterns = &pattern, .pattern_count = 1}),
      "offset");
  cheap->misses = 3000000;
  assert_holds(strstr(default_text(analysis), "#2 struct cheap"), "offset");
}

TEST(advice_is_listed_however_low_it_ranks) {
  struct cf_analysis *analysis = make_timed_analysis();
  for (uint32_t i = 1; i < STRUCTS; i++)
    add_struct(analysis, make_record("slow", 2, 1))->waits.share = 0.05;
  add_finding(add_struct(analysis, make_record("last", 9, 8)), CF_FINDING_HOT_COLD, 100);
  assert_holds(default_text(analysis), "   12  last ");
}

TEST(hot_cold_boundaries_are_marked_with_their_ratio) {
  static const uint64_t loads[] = {4096, 1025, 0, 64, 8192, 2048};
  struct cf_analysis *analysis = make_analysis();
  struct cf_struct *record = make_record("order", CF_LENGTH(loads), 1);
  for (uint32_t i = 0; i < CF_LENGTH(loads); i++) {
    record->fields[i].counts[CF_USE_LOAD] = loads[i];
    record->fields[i].score_group = i;
  }
  add_struct(analysis, record)->difference_score = 5;
  const char *text = default_text(analysis);
  assert_holds(text, "f1      1025      0  #\n");
  assert_holds(text, "f2         0      0            2^10 colder\n");
  assert_holds(text, "f3        64      0\n");
  assert_holds(text, "f4      8192      0  ########  2^7  hotter\n");
  assert_holds(text, "f5      2048      0  ##        2^2  colder\n");
  assert_lacks(text, "score");
  const char *pattern = "order";
  text = text_of(analysis, (struct cf_report_options){.patterns = &pattern, .pattern_count = 1});
  assert_holds(text, "2^6  hotter");
  assert_holds(text, "add up to a difference score of 5.");
}

static void add_random_struct(struct cf_analysis *analysis, uint64_t *seed) {
  uint32_t field_count = 1 + cf_random_below(seed, 1U << cf_random_below(seed, 11));
  struct cf_struct *record = make_record("big", field_count, 1 + cf_random_below(seed, 30));
  char *long_text = CF_NEW(&arena, char, 2001);
  for (uint32_t i = 0; i < 2000; i++)
    long_text[i] = i % 10 == 9 ? ' ' : 'x';
  for (uint32_t i = 0; i < field_count; i++) {
    if (cf_random_below(seed, 2))
      record->fields[i].name = record->members[i].name = long_text;
    CF_APPEND(&arena, record->pins, record->pin_count,
              (struct cf_pin){CF_PIN_BLOCK, i / 2, i, long_text, {long_text, "", 1}, i % 3 == 0});
  }
  struct cf_struct_analysis *entry = add_struct(analysis, record);
  for (uint32_t left = cf_random_below(seed, 8); left; left--)
    add_finding(entry, (enum cf_finding_kind)cf_random_below(seed, CF_FINDING_EMBED),
                cf_random_below(seed, 1000));
}

TEST(the_default_report_always_fits) {
  for (uint64_t seed = 0, round = 0; round < 100; round++) {
    struct cf_analysis *analysis = make_analysis();
    for (uint32_t i = 0; i < STRUCTS; i++)
      add_random_struct(analysis, &seed);
    uint32_t lines = 0;
    for (const char *next = default_text(analysis); *next; next++)
      lines += *next == '\n';
    assert_in_range(lines, 10, MAX_LINES);
    cf_arena_release(&arena);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(numbers_are_rounded_to_few_digits),
      cmocka_unit_test(only_harmless_characters_are_printed),
      cmocka_unit_test(it_leads_with_what_to_do_and_ends_with_the_summary),
      cmocka_unit_test(it_says_when_there_is_nothing_to_do_and_when_samples_are_few),
      cmocka_unit_test(holes_are_shown),
      cmocka_unit_test(cold_runs_are_folded_unless_the_struct_is_asked_for),
      cmocka_unit_test(a_lone_cold_field_is_not_folded_with_its_hole),
      cmocka_unit_test(names_cannot_drive_the_terminal),
      cmocka_unit_test(a_suppression_takes_its_advice_and_its_rank_along),
      cmocka_unit_test(structs_are_ranked_by_the_chosen_key),
      cmocka_unit_test(the_answer_is_the_change_that_saves_most_time),
      cmocka_unit_test(an_order_that_may_slow_sweeps_is_not_said_to_save_no_time),
      cmocka_unit_test(advice_that_saves_no_time_does_not_hide_the_costliest_struct),
      cmocka_unit_test(no_patch_is_promised_for_a_change_by_hand),
      cmocka_unit_test(without_advice_the_answer_says_why),
      cmocka_unit_test(a_census_far_below_the_working_set_is_not_called_the_peak),
      cmocka_unit_test(a_struct_that_may_lie_between_the_samples_is_not_said_to_seldom_miss),
      cmocka_unit_test(only_structs_that_cost_and_can_be_edited_get_tables),
      cmocka_unit_test(advice_is_listed_however_low_it_ranks),
      cmocka_unit_test(hot_cold_boundaries_are_marked_with_their_ratio),
      cmocka_unit_test(the_default_report_always_fits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

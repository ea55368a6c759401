/* Reading, checking, summing and merging saved profiles. */
#include "analysis/sharing/sharing.h"
#include "profile/read/input_limits.h"
#include "profile/read/merge.h"
#include "profile/read/read.h"
#include "saved_profile.h"
#include "support/numbers.h"
#include "unit.h"

#include <stdlib.h>
#include <unistd.h>

static struct cf_arena arena;
static struct cf_error error;

static struct cf_profile *load(struct cf_text file) {
  int descriptor = -1;
  const char *path = saved_path(&arena, file.bytes, file.size_bytes, &descriptor);
  struct cf_profile *profile = cf_profile_load(&arena, &path, 1, &error);
  close(descriptor);
  if (!profile)
    assert_memory_equal(error.message, path, strlen(path));
  return profile;
}

static void assert_refused(struct cf_text file, const char *cause) {
  assert_null(load(file));
  if (!strstr(error.message, cause))
    fail_msg("'%s' lacks '%s'", error.message, cause);
}

static struct cf_text with_unit(struct saved_unit unit) {
  struct cf_text file = saved_profile(&arena);
  save_unit(&file, unit, 0, 0);
  return file;
}

static struct cf_text with_counters(uint64_t first, uint64_t second) {
  struct cf_text file = with_unit(saved_unit_example());
  save_counters(&file, first, second);
  return file;
}

static uint64_t quantity_stores(struct cf_text file) {
  return load(file)->structs->fields[2].counts[CF_USE_STORE];
}

TEST(uses_are_multiplied_by_their_runs) {
  const struct cf_profile *profile = load(with_counters(10, 3));
  const struct cf_struct *order =
      &profile->structs[cf_profile_find_struct(profile, SAVED_STRUCT_ID)];
  assert_string_equal(order->name, "order");
  assert_int_equal(order->fields[0].counts[CF_USE_LOAD], 20);
  assert_int_equal(order->fields[2].counts[CF_USE_STORE], 7);
  assert_int_equal(order->whole_stores, 10);
  assert_int_equal(cf_struct_count(order), 37);
  assert_int_equal(order->line_count, 2);
  assert_int_equal(order->lines[0].place.line, 10);
  assert_int_equal(order->lines[1].count, 17);
  assert_int_equal(cf_profile_find_struct(profile, 1), CF_NONE);
}

TEST(threads_add_up_before_a_run_is_clamped) {
  struct cf_text file = with_counters(0, 5);
  assert_int_equal(quantity_stores(file), 0);
  save_counters(&file, 8, 0);
  assert_int_equal(quantity_stores(file), 3);
  save_counters(&file, UINT64_MAX, 0);
  assert_int_equal(quantity_stores(file), 2);
}

TEST(processes_add_up_after_a_run_is_clamped) {
  struct cf_text file = with_counters(0, 5);
  save_process(&file);
  save_unit(&file, saved_unit_example(), 0, 0);
  save_counters(&file, 8, 0);
  assert_int_equal(quantity_stores(file), 8);
  assert_int_equal(load(file)->unit_count, 1);
}

TEST(sums_saturate) {
  struct cf_text file = with_counters(INT64_MAX, 0);
  save_process(&file);
  save_unit(&file, saved_unit_example(), 0, 0);
  save_counters(&file, INT64_MAX, 0);
  assert_int_equal(load(file)->structs->fields[0].counts[CF_USE_LOAD], UINT64_MAX);
}

TEST(units_share_a_struct_and_its_pins) {
  struct saved_unit other = saved_unit_example();
  other.sources[0].size_bytes++;
  struct cf_text file = with_unit(saved_unit_example());
  save_unit(&file, other, 2, SAVED_SITES);
  const uint64_t counters[] = {5, 1, 30};
  save_chunk(&file, CF_CHUNK_COUNTERS, counters, sizeof counters);
  const struct cf_profile *profile = load(file);
  assert_int_equal(profile->unit_count, 2);
  assert_int_equal(profile->struct_count, 1);
  assert_int_equal(profile->structs->pin_count, 1);
  assert_int_equal(quantity_stores(file), 34);
}

TEST(an_impossible_pin_holds_the_whole_struct) {
  struct saved_unit unit = saved_unit_example();
  unit.pins[0] = (struct cf_abi_pin){SAVED_STRUCT_ID, CF_PIN_ORDER, .first = 2, .last = 1};
  const struct cf_pin *pin = load(with_unit(unit))->structs->pins;
  assert_int_equal(pin->kind, CF_PIN_PREFIX);
  assert_int_equal(pin->last, 2);
}

TEST(a_member_past_the_end_is_cut_and_makes_the_struct_irregular) {
  struct saved_unit unit = saved_unit_example();
  unit.members[2].size_bits = unit.fields[2].size_bytes = UINT64_MAX;
  const struct cf_struct *order = load(with_unit(unit))->structs;
  assert_int_equal(order->members[2].size_bits, 64);
  assert_int_equal(order->fields[2].size_bytes, 8);
  assert_true(order->flags & CF_STRUCT_IRREGULAR);
}

TEST(events_get_the_profiles_sites_and_sizes) {
  struct cf_text file = saved_profile(&arena);
  save_unit(&file, saved_unit_example(), 0, 100);
  struct saved_unit other = saved_unit_example();
  other.sites[0].offset_bytes = 16;
  save_unit(&file, other, 2, 7);
  struct cf_event events[] = {{64, 101, 0}, {72, 99, 0}, {80, 104, 0}, {88, 103, 500}, {96, 7, 0}};
  save_burst(&file, 0, 0, events, CF_LENGTH(events));
  const struct cf_profile *profile = load(file);
  assert_int_equal(cf_burst_events(profile, profile->bursts, events), 3);
  assert_int_equal(profile->sites[events[2].site].offset_bytes, 16);
  assert_int_equal(profile->sites[events[0].site].offset_bytes, 128);
  assert_int_equal(events[0].size_bytes, 8);
  assert_int_equal(events[1].address, 88);
  assert_int_equal(events[1].size_bytes, 500);
}

TEST(bursts_are_sorted_and_a_torn_one_is_skipped) {
  struct cf_text file = with_counters(1, 0);
  const struct cf_event event = {64, 0, 0};
  save_burst(&file, 0, 9, &event, 1);
  save_burst(&file, 0, 2, &event, 1);
  save_burst(&file, 0, 5, &event, 1);
  file.bytes[file.size_bytes - sizeof(uint64_t)] ^= 1;
  const struct cf_profile *profile = load(file);
  assert_int_equal(profile->burst_count, 2);
  assert_int_equal(profile->bursts[0].header.round, 2);
  assert_int_equal(profile->bursts[1].header.round, 9);
}

TEST(spans_load_as_a_file_does) {
  struct cf_text file = with_counters(10, 3);
  size_t split_bytes = file.size_bytes;
  save_counters(&file, 1, 0);
  const struct cf_chunk_span spans[] = {
      {file.bytes + sizeof(struct cf_file_header), split_bytes - sizeof(struct cf_file_header)},
      {NULL, 0},
      {file.bytes + split_bytes, file.size_bytes - split_bytes}};
  const struct cf_profile *profile =
      cf_profile_from_chunks(&arena, spans, CF_LENGTH(spans), &error);
  assert_int_equal(profile->structs->fields[2].counts[CF_USE_STORE], 8);
}

TEST(bytes_past_the_used_ones_are_not_read) {
  struct cf_text file = with_counters(10, 3);
  cf_text_printf(&file, "a chunk that is half written");
  assert_int_equal(quantity_stores(file), 7);
}

/* A pipe has no size to check first, just as if the file shrank while it was read. */
TEST(every_truncation_is_refused) {
  struct cf_text file = with_counters(10, 3);
  for (file.size_bytes--; file.size_bytes; file.size_bytes--) {
    assert_refused(file, "truncated");
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], file.bytes, file.size_bytes), file.size_bytes);
    close(ends[1]);
    const char *path = cf_format(&arena, "/proc/self/fd/%d", ends[0]);
    assert_null(cf_profile_load(&arena, &path, 1, &error));
    assert_non_null(strstr(error.message, "truncated"));
    close(ends[0]);
  }
  assert_refused(file, "empty");
}

TEST(bad_headers_name_their_cause) {
  struct cf_text file = with_counters(1, 0);
  struct cf_file_header *header = (void *)file.bytes;
  header->used_bytes = CF_MAX_FILE_BYTES + 8;
  assert_refused(file, "over the limit of 64 GiB");
  header->used_bytes = file.size_bytes - 8;
  assert_refused(file, "a chunk runs past the end");
  header->version++;
  assert_refused(file, "version 3 is newer");
  header->magic[7] = '?';
  assert_refused(file, "not a cachefrag profile");
}

TEST(inconsistent_chunks_name_their_cause) {
  struct cf_text file = with_unit(saved_unit_example());
  file.bytes[file.size_bytes / 2] ^= 1;
  assert_refused(file, "checksum");

  file = with_unit(saved_unit_example());
  save_unit(&file, saved_unit_example(), 1, SAVED_SITES);
  assert_refused(file, "two units share counters");

  struct saved_unit namesake = saved_unit_example();
  namesake.structs[0].field_count = 2;
  namesake.uses[2].field = 1;
  file = with_unit(saved_unit_example());
  save_unit(&file, namesake, 2, SAVED_SITES);
  assert_refused(file, "two different structs have one id");
}

#define ASSERT_TABLE_REFUSED(change, cause)                                                        \
  do {                                                                                             \
    struct saved_unit unit = saved_unit_example();                                                 \
    unit.change;                                                                                   \
    assert_refused(with_unit(unit), cause);                                                        \
  } while (0)

TEST(indices_that_lead_nowhere_are_refused) {
  ASSERT_TABLE_REFUSED(strings[63] = 'x', "bad string table");
  ASSERT_TABLE_REFUSED(arguments[1] = 64, "bad argument table");
  ASSERT_TABLE_REFUSED(sources[0].path = 64, "bad source table");
  ASSERT_TABLE_REFUSED(places[3].function = 64, "bad place table");
  ASSERT_TABLE_REFUSED(structs[0].first_field = 1, "bad struct table");
  ASSERT_TABLE_REFUSED(fields[2].member = 3, "bad struct table");
  ASSERT_TABLE_REFUSED(members[1].align_bytes = 3, "bad member table");
  ASSERT_TABLE_REFUSED(fields[0].type = 64, "bad field table");
  ASSERT_TABLE_REFUSED(pins[0].reason = 64, "bad pin table");
  ASSERT_TABLE_REFUSED(runs[1].first_term = UINT32_MAX, "bad run table");
  ASSERT_TABLE_REFUSED(terms[2].counter = 2, "bad term table");
  ASSERT_TABLE_REFUSED(uses[0].field = 3, "bad use table");
  ASSERT_TABLE_REFUSED(sites[0].struct_index = 1, "bad site table");
  ASSERT_TABLE_REFUSED(header.tables[CF_TABLE_SITES].count++, "bad site table");
  ASSERT_TABLE_REFUSED(header.tables[CF_TABLE_PINS].row_bytes = 0, "bad pin table");
  ASSERT_TABLE_REFUSED(header.tables[CF_TABLE_USES].row_bytes = UINT32_MAX, "bad use table");
  ASSERT_TABLE_REFUSED(header.table_count = UINT32_MAX, "bad list of tables");
}

/* The file merged with itself. */
static struct cf_text merge_twice_within(struct cf_text file, uint64_t max_sample_bytes) {
  int input = -1;
  int output = -1;
  const char *path = saved_path(&arena, file.bytes, file.size_bytes, &input);
  saved_path(&arena, "", 0, &output);
  FILE *out = fdopen(output, "wb");
  if (!out)
    abort();
  assert_true(cf_profile_merge(&arena, (const char *[]){path, path}, 2, out,
                               (struct cf_merge_options){.max_sample_bytes = max_sample_bytes},
                               &error));
  assert_int_equal(fflush(out), 0);
  struct cf_text merged = {.arena = &arena, .size_bytes = (size_t)lseek(output, 0, SEEK_END)};
  merged.bytes = CF_NEW(&arena, char, merged.size_bytes);
  assert_int_equal(pread(output, merged.bytes, merged.size_bytes, 0), merged.size_bytes);
  assert_int_equal(fclose(out), 0);
  close(input);
  return merged;
}

static struct cf_text merge_twice(struct cf_text file) { return merge_twice_within(file, 0); }

static int occurrences(struct cf_text file, const char *text) {
  int count = 0;
  for (size_t at = 0; at + strlen(text) <= file.size_bytes; at++)
    count += memcmp(file.bytes + at, text, strlen(text)) == 0;
  return count;
}

TEST(an_unknown_chunk_is_skipped_and_survives_a_merge) {
  static const char news[] = "headand a body";
  struct cf_text file = with_counters(10, 3);
  save_any_chunk(&file, 1000, 8, news, sizeof news);
  save_counters(&file, 1, 0);
  assert_int_equal(quantity_stores(file), 8);
  struct cf_text merged = merge_twice(file);
  assert_int_equal(quantity_stores(merged), 16);
  assert_int_equal(occurrences(merged, news), 2);
}

TEST(a_required_chunk_must_be_known) {
  struct cf_text file = with_counters(10, 3);
  const uint64_t counter = 1;
  save_any_chunk(&file, CF_CHUNK_COUNTERS | CF_CHUNK_REQUIRED, 0, &counter, sizeof counter);
  assert_int_equal(quantity_stores(file), 8);
  save_any_chunk(&file, 1000 | CF_CHUNK_REQUIRED, 0, "", 0);
  assert_refused(file, "newer than this cachefrag, which does not know its required chunk of "
                       "kind 1000");
}

TEST(heads_may_be_longer_or_shorter) {
  struct cf_text file = with_counters(10, 3);
  const struct {
    struct cf_module_chunk head;
    char new_members[16], path[8];
  } module = {{{7}, 1, 0}, "new members", "libx.so"};
  save_any_chunk(&file, CF_CHUNK_MODULE, sizeof module - sizeof module.path, &module,
                 sizeof module);
  const struct cf_process_chunk process = {.pid = 5, .line_bytes = 64, .program = "lost"};
  save_any_chunk(&file, CF_CHUNK_PROCESS, 8, &process, sizeof process);
  struct cf_text merged = merge_twice(file);
  assert_int_equal(occurrences(merged, module.new_members), 2);
  const struct cf_profile *profile = load(merged);
  assert_string_equal(profile->modules[0].path, "libx.so");
  assert_int_equal(profile->modules[0].header.build_id[0], 7);
  assert_int_equal(profile->processes[1].header.pid, 5);
  assert_int_equal(profile->processes[1].header.line_bytes, 0);
  assert_string_equal(profile->processes[1].header.program, "");

  save_any_chunk(&file, CF_CHUNK_STACK, 16, "", 0);
  assert_refused(file, "a chunk is too short");
}

TEST(unknown_tables_and_members_are_skipped_and_survive_a_merge) {
  struct cf_text file = saved_profile(&arena);
  save_newer_unit(&file, 0);
  save_counters(&file, 10, 3);
  struct cf_event event = {64, 1, 0};
  save_burst(&file, 0, 0, &event, 1);
  struct cf_text merged = merge_twice(file);
  assert_int_equal(occurrences(merged, SAVED_NEW_TABLE), 1);
  const struct cf_profile *profile = load(merged);
  assert_int_equal(cf_struct_count(profile->structs), 2 * 37);
  assert_string_equal(profile->structs->fields[2].name, "quantity");
  assert_int_equal(profile->structs->members[2].offset_bits, 1024);
  assert_string_equal(profile->structs->pins[0].reason, "cast");
  assert_string_equal(profile->units->arguments[1], "book.c");
  assert_int_equal(profile->sites[1].offset_bytes, 128);
}

TEST(a_required_table_must_be_known) {
  struct cf_text file = saved_profile(&arena);
  save_newer_unit(&file, CF_TABLE_REQUIRED);
  assert_refused(file, cf_format(&arena, "its required table of kind %d", CF_TABLE_COUNT));

  struct saved_unit unit = saved_unit_example();
  unit.header.tables[CF_TABLE_PINS].flags = CF_TABLE_REQUIRED;
  assert_int_equal(load(with_unit(unit))->structs->pin_count, 1);
}

TEST(missing_members_are_zero_and_missing_tables_empty) {
  struct saved_unit unit = saved_unit_example();
  unit.header.tables[CF_TABLE_SOURCES].row_bytes = offsetof(struct cf_abi_source, size_bytes);
  unit.header.table_count = CF_TABLE_PINS;
  const struct cf_profile *profile = load(with_unit(unit));
  assert_string_equal(profile->units->sources[0].path, "book.c");
  assert_int_equal(profile->units->sources[0].size_bytes, 0);
  assert_int_equal(profile->structs->field_count, 3);
  assert_int_equal(profile->structs->pin_count, 0);
}

TEST(unknown_uses_and_sites_are_skipped_and_an_unknown_pin_holds_everything) {
  struct saved_unit unit = saved_unit_example();
  unit.uses[0].kind = CF_USE_KIND_COUNT;
  unit.sites[0].kind = CF_SITE_KIND_COUNT;
  unit.pins[0].kind = CF_PIN_KIND_COUNT;
  struct cf_text file = with_unit(unit);
  save_counters(&file, 10, 3);
  struct cf_event events[] = {{64, 0, 0}, {192, 1, 0}};
  save_burst(&file, 0, 0, events, CF_LENGTH(events));
  const struct cf_profile *profile = load(file);
  assert_int_equal(cf_struct_count(profile->structs), 17);
  assert_int_equal(cf_burst_events(profile, profile->bursts, events), 1);
  assert_int_equal(events[0].address, 192);
  assert_int_equal(profile->structs->pins->kind, CF_PIN_PREFIX);
  assert_int_equal(profile->structs->pins->last, 2);
}

TEST(a_merged_file_holds_everything_and_its_tables_once) {
  struct cf_text file = saved_profile_example(&arena);
  struct cf_text merged = merge_twice(file);
  assert_true(merged.size_bytes < 2 * file.size_bytes - sizeof(struct saved_unit));

  const struct cf_profile *one = load(file);
  const struct cf_profile *both = load(merged);
  assert_int_equal(both->process_count, 2);
  assert_int_equal(both->module_count, 1);
  assert_int_equal(both->site_count, one->site_count);
  assert_int_equal(both->burst_count, 2 * one->burst_count);
  assert_int_equal(both->stacks[1].process, 1);
  assert_int_equal(both->stacks[1].frames[1].offset_bytes, 0x1200);
  assert_int_equal(cf_struct_count(both->structs), 2 * cf_struct_count(one->structs));
}

/* Summing the counters instead would let the first process's negative run cancel the second's. */
TEST(a_sample_keeps_the_counts_of_every_process) {
  struct cf_text file = with_counters(0, 5);
  save_process(&file);
  save_unit(&file, saved_unit_example(), 0, 0);
  save_counters(&file, 8, 0);
  struct cf_text merged = merge_twice_within(file, 1);
  assert_int_equal(load(merged)->process_count, 4);
  assert_int_equal(quantity_stores(merged), 16);
  assert_int_equal(quantity_stores(merge_twice(merged)), 32);
  assert_int_equal(quantity_stores(merge_twice_within(merged, 1)), 32);

  const struct cf_run_counts_chunk unknown_unit = {0};
  save_chunk(&file, CF_CHUNK_RUN_COUNTS, &unknown_unit, sizeof unknown_unit);
  assert_refused(file, "summed counts do not fit their unit");
}

static uint64_t false_sharing_misses(struct cf_text file) {
  const struct cf_cache cache = {.line_bytes = 64, .size_bytes = 32768, .ways = 8};
  struct cf_sharing_summary summary = cf_find_sharing(&arena, load(file), &cache)->summary;
  assert_int_equal(summary.conflict_count, 1);
  return (uint64_t)summary.conflicts->misses;
}

TEST(a_sample_shows_false_sharing_at_its_whole_cost) {
  enum { DOUBLINGS = 6 };
  struct cf_text file = saved_profile_example(&arena);
  struct cf_text merged = file;
  for (int i = 0; i < DOUBLINGS; i++)
    merged = merge_twice_within(merged, i + 1 < DOUBLINGS ? 0 : 16 * file.size_bytes);
  assert_true(merged.size_bytes < 17 * file.size_bytes);
  assert_int_equal(load(merged)->stacks[0].frames[1].offset_bytes, 0x1200);
  uint64_t misses = false_sharing_misses(file) << DOUBLINGS;
  assert_in_range(false_sharing_misses(merged), misses / 4 * 3, misses / 4 * 5);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(uses_are_multiplied_by_their_runs),
      cmocka_unit_test(threads_add_up_before_a_run_is_clamped),
      cmocka_unit_test(processes_add_up_after_a_run_is_clamped),
      cmocka_unit_test(sums_saturate),
      cmocka_unit_test(units_share_a_struct_and_its_pins),
      cmocka_unit_test(an_impossible_pin_holds_the_whole_struct),
      cmocka_unit_test(a_member_past_the_end_is_cut_and_makes_the_struct_irregular),
      cmocka_unit_test(events_get_the_profiles_sites_and_sizes),
      cmocka_unit_test(bursts_are_sorted_and_a_torn_one_is_skipped),
      cmocka_unit_test(spans_load_as_a_file_does),
      cmocka_unit_test(bytes_past_the_used_ones_are_not_read),
      cmocka_unit_test(every_truncation_is_refused),
      cmocka_unit_test(bad_headers_name_their_cause),
      cmocka_unit_test(inconsistent_chunks_name_their_cause),
      cmocka_unit_test(indices_that_lead_nowhere_are_refused),
      cmocka_unit_test(an_unknown_chunk_is_skipped_and_survives_a_merge),
      cmocka_unit_test(a_required_chunk_must_be_known),
      cmocka_unit_test(heads_may_be_longer_or_shorter),
      cmocka_unit_test(unknown_tables_and_members_are_skipped_and_survive_a_merge),
      cmocka_unit_test(a_required_table_must_be_known),
      cmocka_unit_test(missing_members_are_zero_and_missing_tables_empty),
      cmocka_unit_test(unknown_uses_and_sites_are_skipped_and_an_unknown_pin_holds_everything),
      cmocka_unit_test(a_merged_file_holds_everything_and_its_tables_once),
      cmocka_unit_test(a_sample_keeps_the_counts_of_every_process),
      cmocka_unit_test(a_sample_shows_false_sharing_at_its_whole_cost),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Any bytes as a profile: through the reader, the analysis, the text report and a merge. */
#include "analysis/analysis.h"
#include "profile/read/merge.h"
#include "profile/read/read.h"
#include "report/report.h"
#include "report/report_text.h"
#include "report/stacks/symbols.h"
#include "saved_profile.h"
#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size_bytes, size_t max_bytes, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size_bytes, size_t max_bytes);

/* Samples are most of a file, and a shifted chunk is refused at once. So most mutations put an odd
 * number into one word of the tables and the first headers, which the analysis trusts most. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size_bytes, size_t max_bytes, unsigned seed) {
  enum { HEAD_BYTES = sizeof(struct saved_unit) + 512 };
  uint64_t state = seed;
  uint32_t word_count = (uint32_t)(CF_MIN(size_bytes, HEAD_BYTES) / sizeof(uint32_t));
  if (word_count == 0 || cf_random_below(&state, 4) == 0)
    return LLVMFuzzerMutate(data, size_bytes, max_bytes);
  uint32_t power = UINT32_C(1) << cf_random_below(&state, 32);
  const uint32_t values[] = {cf_random_below(&state, 5), power, power - 1, UINT32_MAX};
  memcpy(data + cf_random_below(&state, word_count) * sizeof(uint32_t),
         &values[cf_random_below(&state, CF_LENGTH(values))], sizeof(uint32_t));
  return size_bytes;
}

/* Replaces the library's, which would start a symbolizer on whatever path the fuzzer made up. */
void cf_name_stacks(struct cf_arena *arena, const struct cf_profile *profile,
                    struct cf_symbolizer *prepared, struct cf_named_stack *stacks,
                    size_t stack_count) {
  (void)prepared;
  for (size_t i = 0; i < stack_count; i++) {
    stacks[i].frames = CF_NEW(arena, struct cf_named_frame, 1);
    stacks[i].frames[0] = (struct cf_named_frame){profile->sites[stacks[i].site].place, "", 0};
    stacks[i].frame_count = 1;
  }
}

static void require(bool condition) {
  if (!condition)
    abort();
}

static void check_reports(struct cf_arena *arena, const struct cf_profile *profile) {
  const struct cf_analysis *analysis = cf_analyse(arena, profile, &(struct cf_analysis_options){0});
  const char *every_struct = "*";
  for (size_t pattern_count = 0; pattern_count < 2; pattern_count++) {
    struct cf_report_options options = {.patterns = &every_struct, .pattern_count = pattern_count};
    struct cf_text text = {.arena = arena};
    cf_report_text(&text, cf_report_make(arena, analysis, &options));
    require(strstr(text.bytes, "\nSUMMARY: cachefrag: ") && !strpbrk(text.bytes, "\033\r\b"));
  }
}

static void check_merge(struct cf_arena *arena, const char *path, const struct cf_profile *profile,
                        uint64_t max_sample_bytes) {
  struct cf_error error;
  int descriptor = -1;
  const char *merged_path = saved_path(arena, "", 0, &descriptor);
  FILE *out = fdopen(descriptor, "wb");
  require(out &&
          cf_profile_merge(arena, &path, 1, out,
                           (struct cf_merge_options){.max_sample_bytes = max_sample_bytes},
                           &error) &&
          fflush(out) == 0);
  const struct cf_profile *merged = cf_profile_load(arena, &merged_path, 1, &error);
  require(fclose(out) == 0 && merged && merged->struct_count == profile->struct_count);
  require(max_sample_bytes || (merged->burst_count == profile->burst_count &&
                               merged->stack_count == profile->stack_count));
  for (uint32_t i = 0; i < profile->struct_count; i++)
    require(cf_struct_count(&merged->structs[i]) == cf_struct_count(&profile->structs[i]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes) {
  struct cf_arena arena = {0};
  char *file = memcpy(CF_NEW(&arena, char, size_bytes), data, size_bytes);
  repair_checksums(file, size_bytes);
  int descriptor = -1;
  const char *path = saved_path(&arena, file, size_bytes, &descriptor);
  struct cf_error error;
  const struct cf_profile *profile = cf_profile_load(&arena, &path, 1, &error);
  if (profile) {
    check_reports(&arena, profile);
    check_merge(&arena, path, profile, 0);
    check_merge(&arena, path, profile, size_bytes / 2);
  } else {
    require(strstr(error.message, path) && !strchr(error.message, '\n'));
  }
  close(descriptor);
  cf_arena_release(&arena);
  return 0;
}

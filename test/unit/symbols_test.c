#include "profile/build_id.h"
#include "report/stacks/symbols.h"
#include "support/isolated.h"
#include "unit.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

TEST(a_build_id_is_read_only_from_a_whole_note) {
  const struct {
    Elf64_Nhdr other, header;
    char name[4], id[4];
  } notes = {{0, 0, NT_GNU_ABI_TAG}, {4, 3, NT_GNU_BUILD_ID}, "GNU", "abc"};
  struct cf_module_chunk module = {0};
  for (size_t size_bytes = 0; size_bytes < sizeof notes; size_bytes++)
    cf_read_build_id(&notes, size_bytes, &module);
  assert_int_equal(module.build_id_bytes, 0);
  cf_read_build_id(&notes, sizeof notes, &module);
  assert_int_equal(module.build_id_bytes, 3);
  assert_memory_equal(module.build_id, "abc", 3);
}

TEST(frames_of_unusable_modules_keep_their_offsets) {
  struct cf_module modules[] = {{.path = "/no/such/file"}, {.path = "/"}, {.path = "a\"b\nc"}};
  struct cf_stack_frame frames[] = {{1, 0, 0}, {2, 0, 0}, {3, 1, 0}, {4, 2, 0}};
  const struct cf_profile profile = {
      .sites = &(struct cf_site){.place = {"ring.c", "push", 7}},
      .modules = modules,
      .stacks = &(struct cf_stack){.frames = frames, .frame_count = 4},
  };
  struct cf_arena arena = {0};
  struct cf_named_stack stacks[] = {{.stack = CF_NONE}, {.stack = 0}};
  cf_name_stacks(&arena, &profile, NULL, stacks, 2);
  assert_int_equal(stacks[0].frame_count, 1);
  assert_int_equal(stacks[1].frame_count, 4);
  assert_string_equal(stacks[1].frames[0].place.function, "push");
  for (uint32_t i = 1; i < 4; i++) {
    assert_string_equal(stacks[1].frames[i].place.function, "");
    assert_string_equal(stacks[1].frames[i].module, modules[i - 1].path);
    assert_int_equal(stacks[1].frames[i].offset_bytes, i + 1);
  }
  cf_arena_release(&arena);
}

TEST(the_frames_that_start_a_program_or_a_thread_are_left_out) {
  enum { PROGRAM, LIBC };
  struct cf_module modules[] = {{.path = "/no/such/file"}, {.path = "/no/such/libc.so.6"}};
  struct cf_stack_frame sorting[] = {{1, PROGRAM, 0}, {2, LIBC, 0}, {3, PROGRAM, 0},
                                     {4, LIBC, 0},    {5, LIBC, 0}, {6, PROGRAM, 0}};
  struct cf_stack_frame thread[] = {{7, PROGRAM, 0}, {8, PROGRAM, 0}, {9, LIBC, 0}, {10, LIBC, 0}};
  const struct cf_profile profile = {
      .sites = &(struct cf_site){.place = {"ring.c", "push", 7}},
      .modules = modules,
      .stacks = (struct cf_stack[]){{.frames = sorting, .frame_count = 6},
                                    {.frames = thread, .frame_count = 4}},
  };
  struct cf_arena arena = {0};
  struct cf_named_stack stacks[] = {{.stack = 0}, {.stack = 1}};
  cf_name_stacks(&arena, &profile, NULL, stacks, 2);
  assert_int_equal(stacks[0].frame_count, 3);
  assert_int_equal(stacks[0].frames[2].offset_bytes, 3);
  assert_int_equal(stacks[1].frame_count, 2);
  assert_int_equal(stacks[1].frames[1].offset_bytes, 8);
  cf_arena_release(&arena);
}

static void count_descriptors(const void *input, void *result) {
  *(int *)result = *(const int *)input;
  for (int descriptor = 0; descriptor < 10; descriptor++)
    *(int *)result += fcntl(descriptor, F_GETFD) >= 0;
}

static void crash(const void *input, void *result) {
  (void)input, (void)result;
  abort();
}

static void hang(const void *input, void *result) {
  (void)input, (void)result;
  pause();
}

TEST(isolated_work_gives_its_result_or_nothing) {
  enum { PATIENT_MS = 100000 };
  struct cf_arena arena = {0};
  const int *result =
      cf_run_isolated(&arena, count_descriptors, &(int){42}, sizeof(int), PATIENT_MS);
  assert_int_equal(result ? *result : 0, 42);
  assert_null(cf_run_isolated(&arena, crash, NULL, 1, PATIENT_MS));
  assert_null(cf_run_isolated(&arena, hang, NULL, 1, 20));
  cf_arena_release(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_build_id_is_read_only_from_a_whole_note),
      cmocka_unit_test(frames_of_unusable_modules_keep_their_offsets),
      cmocka_unit_test(the_frames_that_start_a_program_or_a_thread_are_left_out),
      cmocka_unit_test(isolated_work_gives_its_result_or_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

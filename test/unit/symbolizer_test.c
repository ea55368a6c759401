/* When llvm-symbolizer is started. This file's posix_spawn takes the place of the C library's. */
#include "report/stacks/symbolizer.h"

#include "unit.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static bool *was_spawned; /* shared with the copy of the process that would start it */

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
 */
int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const arguments[],
                char *const environment[]) {
  (void)child, (void)path, (void)actions, (void)attributes, (void)arguments, (void)environment;
  *was_spawned = true;
  return ENOENT;
}

int posix_spawnp(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const arguments[],
                 char *const environment[]) {
  return posix_spawn(child, path, actions, attributes, arguments, environment);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter) */

enum module { MISSING, REBUILT, PRESENT, NO_WARM_UP };

static bool spawns(enum module warm_up, enum module asked) {
  was_spawned =
      mmap(NULL, sizeof *was_spawned, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  char path[] = "/tmp/cachefrag-module-XXXXXX"; /* empty, so it has no build id */
  assert_int_equal(close(mkstemp(path)), 0);
  struct cf_module modules[] = {[MISSING] = {.path = "/no/such/file"},
                                [REBUILT] = {.path = path, .header = {.build_id_bytes = 1}},
                                [PRESENT] = {.path = path}};
  const struct cf_profile profile = {.modules = modules};
  struct cf_symbolizer started = {0};
  if (warm_up != NO_WARM_UP)
    started = cf_symbolizer_start(&profile, &(struct cf_stack_frame){.module = warm_up}, 1);
  struct cf_arena arena = {0};
  cf_symbolize(&arena, &profile, &started, &(struct cf_stack_frame){.module = asked}, 1);
  cf_arena_release(&arena);
  unlink(path);
  bool result = *was_spawned;
  munmap(was_spawned, sizeof *was_spawned);
  return result;
}

TEST(it_is_not_started_for_modules_that_it_could_not_read) {
  assert_false(spawns(NO_WARM_UP, MISSING));
  assert_false(spawns(NO_WARM_UP, REBUILT));
  assert_false(spawns(REBUILT, MISSING));
}

TEST(it_is_started_by_the_first_frame_that_it_can_name) {
  assert_true(spawns(NO_WARM_UP, PRESENT));
  assert_true(spawns(MISSING, PRESENT));
  assert_true(spawns(PRESENT, MISSING));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_is_not_started_for_modules_that_it_could_not_read),
      cmocka_unit_test(it_is_started_by_the_first_frame_that_it_can_name),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

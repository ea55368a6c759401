#include "cachefrag/measure/joint_memory.h"

#include "unit.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

static void fill(size_t size_bytes) {
  void *bytes = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (bytes != MAP_FAILED)
    memset(bytes, 1, size_bytes);
}

/* A server fills 32 MiB, and then it and each of its workers 16 MiB more. */
static _Noreturn void serve(int worker_count, int ready, int stop) {
  fill((size_t)32 * MIB);
  for (int i = 0; i < worker_count && fork() > 0;)
    i++;
  fill((size_t)16 * MIB);
  close(ready);
  char unused;
  _exit((int)read(stop, &unused, 1));
}

static uint64_t joint_mib(int worker_count) {
  int ready[2];
  int stop[2];
  assert_int_equal(pipe(ready), 0);
  assert_int_equal(pipe(stop), 0);
  pid_t server = fork();
  if (server == 0) {
    close(stop[1]);
    serve(worker_count, ready[1], stop[0]);
  }
  close(ready[1]);
  char unused;
  assert_int_equal(read(ready[0], &unused, 1), 0);
  double bytes = cf_joint_memory_bytes(getpid());
  close(ready[0]);
  close(stop[0]);
  close(stop[1]);
  assert_int_equal(waitpid(server, NULL, 0), server);
  return (uint64_t)(bytes / MIB);
}

TEST(workers_add_up_and_what_they_inherit_counts_once) { assert_in_range(joint_mib(2), 80, 90); }

TEST(one_process_is_left_to_its_own_peak) { assert_int_equal(joint_mib(0), 0); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(workers_add_up_and_what_they_inherit_counts_once),
      cmocka_unit_test(one_process_is_left_to_its_own_peak),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

// Where the report goes when the host has done something to standard error.
// RUN: %fresh && %cc -O1 %s -o host
// RUN: ./host close 2>&1 | grep SUMMARY:
// RUN: ./host reuse 2>&1 | grep SUMMARY: && test ! -s data
// RUN: ./host raw_reuse 2>&1 | grep SUMMARY: && test ! -s data
// RUN: ./host freopen 2> err && grep SUMMARY: log && test ! -s err && rm log
// RUN: ./host dup2 2> err && grep SUMMARY: log && test ! -s err
// RUN: ./host fork 2> err && test "$(grep -c SUMMARY: err)" = 1
// RUN: ./host close 2>&-
// RUN: ./host close 2> /dev/full
// A reader that has gone raises no SIGPIPE.
// RUN: %python -c "import os, subprocess; reader, writer = os.pipe(); os.close(reader); \
// RUN:   subprocess.run(['./host', 'close'], stderr=writer, check=True)"
#include "Inputs/host.h"

static struct state {
  long value;
} state;

static int count_high_descriptors(void) {
  int count = 0;
  for (int descriptor = 512; descriptor < 2048; descriptor++) {
    int flags = fcntl(descriptor, F_GETFD);
    REQUIRE(flags == -1 || flags == FD_CLOEXEC);
    count += flags != -1;
  }
  return count;
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2 && count_high_descriptors() <= 1);
  if (strcmp(argv[1], "fork") == 0) {
    pid_t child = fork();
    if (child == 0)
      REQUIRE(count_high_descriptors() == 0);
    else
      await_success(child);
  }
  TOUCH(10, state, value);
  if (strcmp(argv[1], "freopen") == 0)
    return freopen("log", "w", stderr) == NULL;
  if (strcmp(argv[1], "dup2") == 0)
    return dup2(open("log", O_WRONLY | O_CREAT | O_APPEND, 0600), 2) != 2;
  if (strcmp(argv[1], "raw_reuse") == 0)
    return close(2) != 0 || open("data", O_WRONLY | O_CREAT, 0600) != 2;
  fclose(stderr);
  return strcmp(argv[1], "reuse") == 0 && open("data", O_WRONLY | O_CREAT, 0600) != 2;
}

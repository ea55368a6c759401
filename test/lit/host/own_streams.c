// The host sets stdout and stderr to streams of its own, closes them, and reuses their memory.
// RUN: %fresh && %cc -O1 -fno-builtin %s -o host && ./host 2>&1 | grep SUMMARY:
// RUN: test "$(cat out)" = data && test ! -s err
#include "Inputs/host.h"

static struct state {
  long value;
} state;

int main(void) {
  TOUCH(1, state, value);
  stdout = fopen("out", "w");
  stderr = fopen("err", "w");
  puts("data");
  dup2(fileno(stderr), STDERR_FILENO);
  fclose(stdout);
  fclose(stderr);
  for (size_t size_bytes = 256; size_bytes < 1024; size_bytes += 8)
    memset(malloc(size_bytes), 'A', size_bytes);
}

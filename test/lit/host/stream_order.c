// Streams that share a file are flushed in the order of a plain run, and before the report. A
// thread that waits for input holds nothing up.
// RUN: %fresh && %plain_cc -O1 -pthread %s -o plain && ./plain > expected 2>&1
// RUN: %cc -O1 -pthread %s -o host && ./host > all 2>&1 && grep SUMMARY: all
// RUN: head -n 3 all | diff expected -
#include "Inputs/host.h"

#include <sched.h>

static struct state {
  long value;
} state;

static void *read_for_ever(void *stream) { return fgetc(stream) == EOF ? NULL : stream; }

int main(void) {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  FILE *input = fdopen(ends[0], "r");
  start_thread(read_for_ever, input);
  while (ftrylockfile(input) == 0) {
    funlockfile(input);
    sched_yield();
  }
  TOUCH(1, state, value);
  setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
  fputs("output\n", stdout);
  fputs("error\n", stderr);
  fputs("own stream\n", fdopen(dup(STDOUT_FILENO), "w"));
}

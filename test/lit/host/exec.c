// With %p, a program that execs itself keeps every profile, though the process id stays the same.
// A %p in the name of the working directory is just text.
// RUN: %fresh && mkdir 100%%pure && cd 100%%pure && %cc -O1 %s -o host
// RUN: env CACHEFRAG_OPTIONS=profile=run.%%p.cachefrag ./host again again
// RUN: test "$(ls run.*.cachefrag | wc -l)" = 3 && %counts run.*.cachefrag | FileCheck %s
// CHECK: life.steps loads=0 stores=30;
#include "Inputs/host.h"

static struct life {
  long steps;
} life;

int main(int argc, char **argv) {
  TOUCH(10, life, steps);
  argv[argc - 1] = NULL;
  return argc > 1 ? execv(argv[0], argv) : 0;
}

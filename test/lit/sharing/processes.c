// Two processes write neighbouring fields of one file, which each maps at an address of its own.
// Their private copies have equal addresses, and are no sharing; nor are fields a line apart.
// RUN: %expect %s %t --levels=2
// expect: finding board false-sharing
// expect: no-finding copy false-sharing
// expect: no-finding padded false-sharing
// RUN: cachefrag report %t.O2/run.* | FileCheck %s
//
// Nor do processes share a line if each waits while the other works.
// RUN: cd %t.O2 && env CACHEFRAG_OPTIONS=profile=turns.%%p:report=0 ./program turns
// RUN: cachefrag report turns.* | FileCheck %s --check-prefix=TURNS
#include "crew.h"

#include <stdbool.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FILE_BYTES = 4096, LEAST_BATCHES = 300 };

struct board {
  long produced, consumed;
};

struct copy {
  long left, right;
};

struct padded {
  long left, gap[7], right;
};

struct shared {
  _Alignas(128) struct board board;
  _Alignas(128) struct padded padded;
  _Alignas(128) int crew[CREW_WORDS];
};

static struct copy copy;
static struct shared *own_view;

static void batch(int is_child) {
  struct shared *shared = own_view;
  if (is_child) {
    REPEAT(STEPS_PER_BATCH, &copy, shared->board.produced++; shared->padded.left++; copy.left++);
  } else {
    REPEAT(STEPS_PER_BATCH, &copy, shared->board.consumed++; shared->padded.right++; copy.right++);
  }
}

static void take_turns(bool is_child, int from_other, int to_other) {
  char token = 0;
  for (int turn = 0; turn < 30; turn++) {
    if ((turn || is_child) && read(from_other, &token, 1) != 1)
      abort();
    for (int i = 0; i < 10; i++)
      batch(is_child);
    if (write(to_other, &token, 1) != 1)
      abort();
  }
}

int main(int count, char **arguments) {
  (void)arguments;
  int file = fileno(tmpfile()), pipes[2][2];
  if (ftruncate(file, FILE_BYTES) != 0 || pipe(pipes[0]) != 0 || pipe(pipes[1]) != 0)
    abort();
  struct shared *views[2];
  for (int i = 0; i < 2; i++)
    views[i] = mmap(NULL, FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  bool is_child = fork() == 0;
  own_view = views[is_child];
  if (count > 1)
    take_turns(is_child, pipes[is_child][0], pipes[!is_child][1]);
  else
    work_until_all_are_satisfied(batch, is_child, 2, LEAST_BATCHES, own_view->crew);
  wait(NULL);
}

// CHECK:      False sharing within one object
// CHECK-NEXT:   process {{[0-9]+}} (program) writes board.produced
// CHECK:        process {{[0-9]+}} (program) writes board.consumed

// TURNS-NOT: False sharing
// TURNS:     SUMMARY

// The program gets the addresses that it would have had. A block that the optimiser does without is
// not allocated for the census either, and a call through a pointer still ends in a jump.
// RUN: %fresh && %plain_cxx -O2 %s -o plain && %cxx -O2 %s -o host
// RUN: ./plain > expected && %profiled ./host | diff expected -
#include "case.h"

struct item {
  long key, value;
};

// It has the type of realloc.
void *(*next_step)(void *, size_t);

static void *step(void *result, size_t left) { return left ? next_step(result, left - 1) : result; }

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks,clang-analyzer-unix.Malloc)
int main(int count, char ** /*arguments*/) {
  next_step = step;
  KEEP(&next_step);
  uint64_t sum = 0;
  uintptr_t first = 0;
  for (int i = 0; i < 20000; i++) {
    item *unneeded = new item;
    unneeded->key = count;
    item *needed = static_cast<item *>(malloc(sizeof(item) * (1 + i % 5)));
    REPEAT(1, needed, needed->key = 1);
    first = first ? first : uintptr_t(needed);
    sum = sum * 31 + (uintptr_t(needed) - first + first % 4096) + unneeded->key;
    if (i % 3 == 0)
      free(needed);
  }
  printf("%lu %d\n", sum, step(nullptr, 10000000) == nullptr);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks,clang-analyzer-unix.Malloc)

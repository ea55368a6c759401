// Each element is copied whole and then read from the copy, so no field of it is ever named.
// A list takes 48 bytes at a multiple of 16, which is one and a half lines on average.
// RUN: %expect %s %t --levels=2
// expect: between Watch misses 1350000 2100000
#include "case.h"

struct Watch {
  void *clause;
  int literal, size;
};

int main(int count, char **) {
  const size_t listCount = 50000;
  auto *watches = static_cast<Watch *>(line_aligned(listCount * 3, sizeof(Watch)));
  uint64_t seed = 1;
  long sum = count;
  REPEAT(1000000, watches, {
    Watch *from = watches + 3 * next_index(&seed, listCount);
    for (Watch *to = from, *end = from + 3; from != end;) {
      const Watch watch = *to++ = *from++;
      sum += watch.literal;
      to -= watch.size == 7;
    }
  });
  printf("%ld\n", sum);
}

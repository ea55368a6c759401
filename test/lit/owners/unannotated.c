// Every struct here is missed once per step, and none of the uses names an ordinary field.
// RUN: %expect %s %t
// expect: between assigned misses 170000 230000
// expect: between cleared misses 170000 230000
// expect: between moved misses 340000 460000
// expect: between bits misses 170000 230000
#include "case.h"

#include <string.h>

enum { COUNT = 1 << 16, STEPS = 200000 };

struct assigned {
  long first, second;
};

struct cleared {
  long words[4];
};

struct moved {
  long key, value;
};

struct bits {
  unsigned seen : 1, level : 20, other : 20;
};

int main(int count, char **arguments) {
  (void)arguments;
  struct assigned *assigned = line_aligned(COUNT, sizeof *assigned);
  struct cleared *cleared = line_aligned(COUNT, sizeof *cleared);
  struct moved *moved = line_aligned(COUNT, sizeof *moved);
  struct bits *bits = line_aligned((size_t)COUNT * 4, sizeof *bits);
  uint64_t seed = 1;
  long sum = 0;
  REPEAT(STEPS, assigned, {
    struct assigned copy = assigned[next_index(&seed, COUNT)];
    sum += copy.first + copy.second;
    memset(&cleared[next_index(&seed, COUNT)], 0, sizeof *cleared);
    struct moved *two_lines = moved + 8 * next_index(&seed, COUNT / 8);
    memmove(two_lines, two_lines + 1, 7 * (size_t)count * sizeof *moved);
    sum += bits[next_index(&seed, (size_t)COUNT * 4)].level++;
  });
  printf("%ld\n", sum);
}

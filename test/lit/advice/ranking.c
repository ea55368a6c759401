// The busiest struct has the worst layout but never leaves the cache; another is already in its
// best order. Only the one with avoidable misses gets advice, and it comes first.
//
// RUN: %expect %s %t --levels=2
// expect: first slot
// expect: together slot hash value
// expect: no-suggestion interpreter
// expect: no-suggestion tidy
// expect: no-finding tidy split
#include "case.h"

static struct interpreter {
  long counter;
  char registers[120];
  long steps;
} interpreter;

struct slot {
  long hash;
  char key[112];
  long value;
};

struct tidy {
  long hash, value;
  char key[112];
};

int main(void) {
  enum { COUNT = 50000 };
  struct slot *slots = line_aligned(COUNT, sizeof *slots);
  struct tidy *tidies = line_aligned(COUNT, sizeof *tidies);
  uint64_t seed = 1;
  long sum = 0;
  KEEP(&interpreter);
  KEEP(tidies);
  REPEAT(500000, slots, {
    size_t index = next_index(&seed, COUNT);
    sum += slots[index].hash + slots[index].value + tidies[index].hash + tidies[index].value;
    sum += interpreter.counter++ + interpreter.steps++;
  });
  printf("%ld\n", sum);
}

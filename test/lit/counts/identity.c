// One layout under one name is one struct in every unit and language; another layout is another.
// RUN: %expect %s %t
// sources: -xc++ Inputs/identity.cpp
// expect: definitions queue 1
// expect: field queue.head loads=7
// expect: definitions local 2
#include "Inputs/identity.h"
#include "case.h"

static struct local {
  long wide;
} local;

int main(void) {
  static struct queue queue;
  long sum = peek(&queue) + local.wide;
  REPEAT(6, &queue, sum += queue.head);
  printf("%ld\n", sum);
}

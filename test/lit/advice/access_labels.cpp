// Hot fields go first, unless that would take a private one among the public ones.
// RUN: %cxx -O2 %s -o %t && env CACHEFRAG_OPTIONS=%fixed_cache %t 2>&1 | FileCheck %s --check-prefix=OPEN
// RUN: %cxx -O2 -DHIDE %s -o %t && env CACHEFRAG_OPTIONS=%fixed_cache %t 2>&1 | FileCheck %s
#include "case.h"

// OPEN: key, next, name
// CHECK: name | key, next, notes
class Node {
public:
  long sum() const { return key + next; }

  long key;
  char name[64];

#ifdef HIDE
private:
#endif
  long next;
  char notes[48];
};

int main() {
  enum { COUNT = 1 << 14, STEPS = 4 << 20 };
  auto *nodes = static_cast<Node *>(line_aligned(COUNT, sizeof(Node)));
  uint64_t seed = 1;
  long sum = 0;
  for (long step = 0; step < STEPS; step++)
    sum += nodes[next_index(&seed, COUNT)].sum();
  printf("%ld\n", sum);
}

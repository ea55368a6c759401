// A struct inside a union gets its misses, and the union's members get rows in their holder's
// table. The alternative that stays in the cache gets none, though it has the same bytes.
// RUN: %expect %s %t
// expect: between node misses 270000 330000
// expect: between node::as::text misses 270000 330000
// expect: between node::as::pair misses 0 30000
// expect: between bucket misses 270000 330000
// expect: between bucket::named misses 270000 330000
// expect: no-suggestion node::as::text
// RUN: cachefrag report --struct=node %t.O2/run.* | FileCheck %s
// RUN: cachefrag report --format=json %t.O2/run.* | FileCheck %s --check-prefix=JSON
#include "case.h"

enum { COUNT = 1 << 15 };

struct node {
  long kind;
  union {
    struct {
      long left, right, depth;
    } pair;
    struct {
      long start, length, spare[5];
    } text;
  } as;
};

union bucket {
  struct {
    long hash, value, spare[6];
  } named;
  long number;
};

int main(void) {
  struct node *nodes = line_aligned(COUNT, sizeof *nodes);
  struct node *root = line_aligned(1, sizeof *root);
  union bucket *buckets = line_aligned(COUNT, sizeof *buckets);
  uint64_t seed = 1;
  long sum = 0;
  REPEAT(300000, nodes, {
    struct node *node = &nodes[next_index(&seed, COUNT)];
    sum += node->kind;
    sum += node->as.text.length;
    sum += root->as.pair.right++;
    sum += buckets[next_index(&seed, COUNT)].named.value;
  });
  printf("%ld\n", sum);
}

// CHECK:       8 56 as {{.*}} 100%
// CHECK-NEXT:  8  8 as.pair.left 0 0
// CHECK-NEXT: 16  8 as.pair.right 300000 300000 {{(<1%|[0-3]%)? *long}}
// CHECK:      16  8 as.text.length 300000 0 {{100|9[0-9]}}%

// JSON:      "union_fields": [
// JSON:      "name": "named.value",
// JSON-NEXT: "type": "long",
// JSON-NEXT: "offset": 8,

// Objects in mapped memory are no part of the heap's peak, and `apply` cannot split them.
// RUN: %cc -O1 %s -o %t
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:timing=0:%fixed_cache %t
// RUN: cachefrag report %t.profile | tr -s ' \n' ' ' | FileCheck %s --check-prefix=ARENA
// ARENA-NOT: --allow=split
// ARENA: by hand
// ARENA-SAME: So `cachefrag apply` cannot split it
// ARENA-SAME: Arenas that come from mmap or from plain code do not count
//
// RUN: %cc -O1 -Dallocate=malloc %s -o %t.malloc
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:timing=0:%fixed_cache %t.malloc
// RUN: cachefrag report %t.profile | FileCheck %s --check-prefix=HEAP --implicit-check-not=Arenas
// HEAP: cachefrag apply --allow={{.*}}split
#include <stdlib.h>
#include <sys/mman.h>

enum { NODES = 100000, WALKS = 30 };

struct node {
  struct node *next;
  long key;
  char text[200];
  long weight;
};

#ifndef allocate
__attribute__((noinline)) static void *allocate(size_t size_bytes) {
  static char *cursor;
  if (!cursor)
    cursor =
        mmap(0, NODES * size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (cursor == MAP_FAILED)
    abort();
  cursor += size_bytes;
  return cursor - size_bytes;
}
#endif

int main(void) {
  struct node *head = NULL;
  for (int i = 0; i < NODES; i++) {
    struct node *node = allocate(sizeof *node);
    node->key = node->weight = i;
    node->next = head;
    head = node;
  }
  volatile long sum = 0;
  for (int walk = 0; walk < WALKS; walk++)
    for (const struct node *node = head; node; node = node->next)
      sum += node->key + node->weight;
}

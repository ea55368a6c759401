// A pool saves no memory where its objects would have filled the holes that other data left.
// RUN: %cc -O1 %s -o %t
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:timing=0:%fixed_cache %t 40
// RUN: cachefrag report %t.profile | not grep 'allocate it from a pool'
//
// Large blocks leave no such holes, and a few holes leave most of the saving.
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:timing=0:%fixed_cache %t 200000
// RUN: cachefrag report %t.profile | grep 'MiB less memory'
// RUN: %cc -O1 -DTEXT_BYTES=700000 %s -o %t.few
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:timing=0:%fixed_cache %t.few 40
// RUN: cachefrag report %t.profile | grep 'MiB less memory'
#include <stdlib.h>

#ifndef TEXT_BYTES
#define TEXT_BYTES 8000000
#endif

enum { NODES = 500000, WORDS_PER_KEPT = 100 };

struct node {
  struct node *next;
  long kind, value;
};

static struct node *volatile head;
static char *volatile words[NODES];

int main(int argc, char **argv) {
  size_t word_bytes = strtoul(argv[argc - 1], NULL, 10);
  size_t count = TEXT_BYTES / word_bytes;
  for (size_t i = 0; i < count; i++)
    words[i] = malloc(word_bytes);
  for (size_t i = 0; i < count; i++)
    if (i % WORDS_PER_KEPT)
      free(words[i]);
  for (int i = 0; i < NODES; i++) {
    struct node *node = malloc(sizeof *node);
    if (!node)
      return 1;
    *node = (struct node){head, i, i};
    head = node;
  }
}

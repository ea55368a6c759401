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
//
// Objects that were there before the holes did not fill them, and a large array leaves none.
// RUN: %cc -O1 -DNODES_FIRST %s -o %t.first
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:timing=0:%fixed_cache %t.first 40
// RUN: cachefrag report %t.profile | grep 'MiB less memory'
// RUN: %cc -O1 -DWITH_ARRAY -DWORDS_PER_KEPT=1 %s -o %t.array
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:timing=0:%fixed_cache %t.array 40
// RUN: cachefrag report %t.profile | grep 'MiB less memory'
#include <stdlib.h>

#ifndef TEXT_BYTES
#define TEXT_BYTES 8000000
#endif
#ifndef WORDS_PER_KEPT
#define WORDS_PER_KEPT 100
#endif

enum { NODES = 500000 };

struct node {
  struct node *next;
  long kind, value;
};

static struct node *volatile head;
static char *volatile words[NODES];
static void *volatile last_block;

static void make_nodes(void) {
  for (int i = 0; i < NODES; i++) {
    struct node *node = malloc(sizeof *node);
    if (!node)
      abort();
    *node = (struct node){head, i, i};
    head = node;
  }
}

static void make_words(size_t word_bytes) {
  size_t count = TEXT_BYTES / word_bytes;
  for (size_t i = 0; i < count; i++)
    words[i] = malloc(word_bytes);
  for (size_t i = 0; i < count; i++)
    if (i % WORDS_PER_KEPT)
      free(words[i]);
}

int main(int argc, char **argv) {
  size_t word_bytes = strtoul(argv[argc - 1], NULL, 10);
#ifdef NODES_FIRST
  make_nodes();
  make_words(word_bytes);
  last_block = malloc(TEXT_BYTES);
#else
  make_words(word_bytes);
  make_nodes();
#endif
#ifdef WITH_ARRAY
  /* Well under a fifth of the objects, or the array itself would speak against a pool. */
  struct node *array = calloc(NODES / 6, sizeof *array);
  last_block = array;
#endif
}

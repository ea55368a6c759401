// A pool keeps the memory of freed objects. It saves none where other data would have taken that.
// RUN: %cc -O1 %s -o %t
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:timing=0:%fixed_cache %t 1000000
// RUN: cachefrag report %t.profile | grep 'MiB less memory'
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:timing=0:%fixed_cache %t 9000000
// RUN: cachefrag report %t.profile | not grep 'less memory'
// RUN: cachefrag report --struct=token %t.profile | tr -s ' \n' ' ' \
// RUN:   | grep 'pool (a pool would share no memory with other phases of the run)'
//
// Nor does another run with more objects hide that.
// RUN: %cc -O1 -DMORE=20000 %s -o %t.more
// RUN: env CACHEFRAG_OPTIONS=profile=%t.more.profile:report=0:timing=0:%fixed_cache %t.more 1
// RUN: cachefrag report %t.more.profile %t.profile | not grep 'less memory'
//
// Where many objects stay, no other data takes the room between them.
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:timing=0:%fixed_cache %t 9000000 keep
// RUN: cachefrag report %t.profile | grep 'MiB less memory'
#include <stdlib.h>

#ifndef MORE
#define MORE 0
#endif

enum { TOKENS = 500000 + MORE };

struct token {
  struct token *next;
  long kind, value;
};

static struct token *volatile head;
static void *volatile table;

int main(int argc, char **argv) {
  for (int i = 0; i < TOKENS; i++) {
    struct token *token = malloc(sizeof *token);
    if (!token)
      return 1;
    *token = (struct token){head, i, i};
    head = token;
  }
  while (head) {
    struct token *token = head;
    head = token->next;
    if (argc < 3 || token->kind % 8)
      free(token);
  }
  table = malloc(argc > 1 ? strtoul(argv[1], NULL, 10) : 1);
  free(table);
}

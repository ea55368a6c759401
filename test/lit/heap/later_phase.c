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
// Nor do objects that stay: small blocks fit between them, and a large one beside them.
// RUN: %cc -O1 -DSTAYS='kind % 8 == 0' %s -o %t.scattered
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:timing=0:%fixed_cache %t.scattered 200 45000
// RUN: cachefrag report %t.profile | not grep 'less memory'
// RUN: %cc -O1 -DSTAYS='kind < TOKENS / 8' %s -o %t.together
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:timing=0:%fixed_cache %t.together 9000000
// RUN: cachefrag report %t.profile | not grep 'less memory'
//
// A small later phase still leaves a saving.
// RUN: env CACHEFRAG_OPTIONS=profile=%t.profile:report=0:timing=0:%fixed_cache %t.scattered 200 4500
// RUN: cachefrag report %t.profile | grep 'MiB less memory'
#include <stdlib.h>

#ifndef MORE
#define MORE 0
#endif
#ifndef STAYS
#define STAYS kind < 0
#endif

enum { TOKENS = 500000 + MORE };

struct token {
  struct token *next;
  long kind, value;
};

static struct token *volatile head;
static void *volatile block;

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
    long kind = token->kind;
    if (!(STAYS))
      free(token);
  }
  long block_count = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
  for (long i = 0; i < block_count; i++)
    block = malloc(strtoul(argv[1], NULL, 10));
}

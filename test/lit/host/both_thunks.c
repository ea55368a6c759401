// On x86-64 the runtime has the code of the thunks, except in the larger code models. Both kinds
// record the same: from two pointers, with a counter, and for a range of variable size.
// RUN: %fresh && figures() { %cc -O2 "$@" %s -o host && \
// RUN:   env CACHEFRAG_OPTIONS=profile=run:report=0:%fixed_cache ./host && \
// RUN:   cachefrag report --format=json run | jq '.structs[] | select(.name == "pair")'; }
// RUN: figures > shared && nm host | grep 'cachefrag\.count_and_trace\.sse'
// RUN: figures -mcmodel=medium > own && nm host | grep 'cachefrag\.count_and_trace$'
// RUN: jq -es 'map([.fields[] | .loads, .stores]) | .[0] == .[1]' shared own
// RUN: jq -es 'all(.misses / (5 * 16384 * 200) | . > 0.9 and . < 1.1)' shared own
#include "case.h"

#include <string.h>

enum { COUNT = 16384, ROUNDS = 200 };

struct pair {
  _Alignas(64) long first;
  _Alignas(64) long second;
};

static struct pair from[COUNT], to[COUNT], cleared[COUNT];

/* It touches five lines. */
__attribute__((noinline)) void move(struct pair *target, const struct pair *source,
                                    struct pair *other, size_t size_bytes) {
  target->first = source->second;
  target->second = source->first;
  memset(&other->second, 0, size_bytes);
}

int main(int argc, char **argv) {
  (void)argv;
  for (int round = 0; round < ROUNDS; round++)
    for (int i = 0; i < COUNT; i++)
      move(&to[i], &from[i], &cleared[i], (size_t)argc);
}

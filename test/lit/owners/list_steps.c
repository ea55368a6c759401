// These loops load nothing but a link, which the optimiser merges with the load of the list's head.
// A chain through plain pointers belongs to no struct, even beside a field of the same shape.
// RUN: %expect %s %t
// expect: between appended misses 500000 1200000
// expect: between counted misses 500000 1200000
// expect: between bystander misses 0 400000
#include "case.h"

#include <stddef.h>

enum { COUNT = 1 << 13, WALKS = 100 };

struct appended {
  char text[56];
  struct appended *next;
};

struct counted {
  struct counted *next;
  char text[56];
};

struct bystander {
  void **chain;
  char text[56];
};

struct lists {
  long unused;
  struct appended *appended;
  struct counted *counted;
};

__attribute__((noinline)) void append(struct lists *lists, struct appended *added) {
  if (!lists->appended) {
    lists->appended = added;
    return;
  }
  struct appended *last = lists->appended;
  while (last->next)
    last = last->next;
  last->next = added;
}

__attribute__((noinline)) long count(const struct lists *lists) {
  long length = 0;
  for (const struct counted *at = lists->counted; at; at = at->next)
    length++;
  return length;
}

__attribute__((noinline)) long count_plain(const struct bystander *holder) {
  long length = 0;
  for (void **at = holder->chain; at; at = (void **)*at)
    length++;
  return length;
}

// It names no struct, so that only the walks show what the objects are.
static void *make_chain(size_t link_offset) {
  char *lines = line_aligned(COUNT, 64);
  for (size_t i = 0; i + 1 < COUNT; i++)
    *(void **)(lines + 64 * i + link_offset) = lines + 64 * (i + 1);
  return lines;
}

int main(void) {
  struct lists lists = {0, make_chain(offsetof(struct appended, next)), make_chain(0)};
  struct bystander *holders = line_aligned(COUNT, sizeof *holders);
  holders->chain = (void **)make_chain(0);
  long sum = 0;
  REPEAT(WALKS, &lists, append(&lists, NULL); sum += count(&lists) + count_plain(holders);
         for (int i = 0; i < COUNT / 4; i++) sum += holders[i].text[0]);
  printf("%ld\n", sum);
}

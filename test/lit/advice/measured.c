// Objects from malloc start all over the line, and one field is used in only half of the visits.
// Cachegrind counts about the saving that was predicted.
// RUN: %expect %s %t --levels=2
// then: apply
// expect: measured-saving 0.64
// expect: measured-as-predicted
#include "case.h"

struct item {
  struct item *next;
  char name[60];
  int key;
  char owner[64];
  short flags;
  char notes[70];
  double weight;
};

int main(void) {
  enum { COUNT = 4000 };
  static struct item *items[COUNT];
  for (int i = 0; i < COUNT; i++) {
    items[i] = calloc(1, sizeof *items[i]);
    items[i]->key = i;
  }
  uint64_t seed = 1;
  double sum = 0;
  REPEAT(400000, items, {
    struct item *item = items[next_index(&seed, COUNT)];
    sum += item->key + (item->next != NULL) + item->weight;
    if (next_index(&seed, 2))
      item->flags++;
  });
  printf("%g\n", sum);
}

// A pool would save most of the time that the scattered values cost. Embedded ones need no pool, so
// embedding them is still advised.
// RUN: %expect %s %t --levels=2
// options: cache_size=4K l2_size=20K l3_size=1M
// expect: finding value pool
// expect: finding entry embed
#include "case.h"

/* So few that the census is exact, and the advice the same in every run. */
enum { COUNT = 1 << 9, STEPS = 2000 * COUNT };

struct value {
  double weight;
};

struct entry {
  struct value *value;
  double scale;
};

static struct entry *table[COUNT];

int main(void) {
  uint64_t state = 1;
  for (int i = 0; i < COUNT; i++)
    table[i] = calloc(1, sizeof(struct entry));
  for (unsigned i = 0; i < COUNT; i++) {
    table[i * 40503 % COUNT]->value = calloc(1, sizeof(struct value));
    void *other = malloc(100 + next_index(&state, 100));
    KEEP(other);
  }
  double sum = 0;
  REPEAT(STEPS, table, struct entry *entry = table[next_index(&state, COUNT)];
         sum += entry->scale * entry->value->weight);
  printf("%g\n", sum);
}

// An object that several holders point to cannot be embedded in one of them.
// RUN: %expect %s %t --levels=2
// expect: no-finding entry embed
#include "case.h"

enum { COUNT = 1 << 14 };

struct value {
  double weight, bias;
};

struct entry {
  struct value *value;
  double scale;
};

static struct entry *table[COUNT];
static struct value *values[COUNT];

int main(void) {
  uint64_t state = 1;
  for (int i = 0; i < COUNT; i++)
    values[i] = calloc(1, sizeof(struct value));
  for (int i = 0; i < COUNT; i++) {
    table[i] = calloc(1, sizeof(struct entry));
    table[i]->value = values[next_index(&state, COUNT)];
  }
  double sum = 0;
  REPEAT(40 * COUNT, table, struct entry *entry = table[next_index(&state, COUNT)];
         sum += entry->scale * entry->value->weight + entry->value->bias);
  printf("%g\n", sum);
}

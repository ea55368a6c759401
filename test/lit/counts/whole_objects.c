// Copies, braces, atomics and the memory functions, fortified or not.
// RUN: %expect %s %t --levels=0,2
// RUN: %expect %s %t --levels=2 --flags=-D_FORTIFY_SOURCE=2
// RUN: %expect %s %t --levels=2 --flags=-fno-builtin
// expect: field message.head loads=4 stores=5 escapes=0
// expect: field message.tail loads=7 stores=0 escapes=0
// expect: field message.state loads=21 stores=22 escapes=0
// expect: struct copied whole_loads=7 whole_stores=12
// expect: field copied.a loads=0 stores=0
// expect: struct braced whole_loads=0 whole_stores=13
// expect: field braced.a loads=0 stores=0
// expect: struct cleared whole_loads=2 whole_stores=11
#include "case.h"
#include <stdatomic.h>
#include <string.h>

struct message {
  char head[8], tail[8];
  atomic_int state;
};
struct copied {
  long a, b, c;
};
struct braced {
  long a, b;
};
struct cleared {
  long a, b;
};

int main(void) {
  static struct message m;
  long sum = 0;
  REPEAT(2, &m, memset(m.head, 1, sizeof m.head));
  REPEAT(3, &m, memmove(&m.head[1], m.tail + 1, 4));
  REPEAT(4, &m, sum += memcmp(m.head, m.tail, 8) != 0);
  REPEAT(6, &m, sum += atomic_load(&m.state));
  REPEAT(7, &m, atomic_store(&m.state, 1));
  REPEAT(5, &m, atomic_fetch_add(&m.state, 1); m.state *= 1; atomic_exchange(&m.state, 2));

  static struct copied pair[2];
  REPEAT(7, pair, pair[0] = pair[1]);
  REPEAT(5, pair, pair[0] = (struct copied){repeat_, 2, 3});

  REPEAT(3, &m, struct braced constant = {1, 2}; KEEP(&constant));
  REPEAT(2, &m, struct braced row[3] = {{repeat_, 2}}; KEEP(row));
  REPEAT(4, &m, KEEP(&(struct braced){.b = repeat_}));

  static struct cleared table[3];
  REPEAT(3, table, memset(table, 0, sizeof table));
  REPEAT(2, table, memcpy(&table[0], &table[1], sizeof table[0]));
  printf("%ld\n", sum);
}

// Each lookup uses three fields that lie on three lines.
// RUN: %expect %s %t
// RUN: %expect %s %t.aliasing --levels=2 --flags=-fno-strict-aliasing
// expect: finding account hot-cold
// expect: together account number balance limit
// expect: saves account 0.667
// expect: struct account size=192
#include "case.h"

struct account {
  long number;
  char holder[56];
  long balance;
  char address[56];
  long limit;
  char notes[56];
};

int main(void) {
  enum { COUNT = 20000 };
  struct account *accounts = line_aligned(COUNT, sizeof *accounts);
  uint64_t seed = 1;
  long sum = 0;
  REPEAT(500000, accounts, {
    struct account *account = &accounts[next_index(&seed, COUNT)];
    sum += account->number + account->limit + account->balance++;
  });
  printf("%ld\n", sum);
}

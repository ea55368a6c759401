/* The program behind the saved profiles, and the subject of the command's tests: a random walk over
 * orders whose two hot fields lie on different cache lines. Its argument is the number of steps. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ORDERS = 4096, LINE_BYTES = 64 };

struct order {
  long price;
  char client[120];
  long quantity;
  char comment[56];
};

struct tally {
  long turnover;
  unsigned open : 1;
  unsigned venue : 7;
  char note[];
};

__attribute__((noinline)) static void match(struct order *orders, struct tally *tally, long steps) {
  uint64_t state = 1;
  for (long step = 0; step < steps; step++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    struct order *order = &orders[(state >> 33) % ORDERS];
    order->quantity++;
    tally->turnover += order->price;
  }
}

int main(int argc, char **argv) {
  static _Alignas(LINE_BYTES) struct order orders[ORDERS];
  static struct tally tally;
  orders[argc].price = 3;
  tally.venue = 5;
  match(orders, &tally, argc > 1 ? strtol(argv[1], NULL, 10) : 0);
  printf("%ld\n", tally.turnover);
}

/* Two structs whose hot fields lie on different lines. It returns its number of arguments. */
#include "case.h"

enum { COUNT = 4096 };

static struct order {
  long price, cold[15], quantity;
} orders[COUNT];
static struct trade {
  long time, cold[15], volume;
} trades[COUNT];

#ifdef DEFAULTS
const char *__cachefrag_default_options(void) { return DEFAULTS; }
#endif

int main(int argc, char **argv) {
  uint64_t seed = 1;
  for (int i = 0; i < 1500000; i++) {
    struct order *order = &orders[next_index(&seed, COUNT)];
    struct trade *trade = &trades[next_index(&seed, COUNT / 2)];
    REPEAT(1, order, order->price += order->quantity);
    REPEAT(1, trade, trade->time += trade->volume);
  }
  puts(argv[0]);
  return argc - 1;
}

// One random walk over a struct that a macro edits. Its argument is the number of steps.
#include "case.h"

enum { ORDERS = 8192 };

struct amount {
  long cents;
#ifdef NESTED
  char currency[64];
#endif
};

struct order {
#ifdef SWAPPED
  long quantity;
#endif
  struct amount price;
#ifdef ADDED
  char audit[64];
#endif
#if !defined(MOVED) && !defined(SWAPPED)
  long quantity;
#endif
#ifdef RENAMED
  char remark[112];
#else
#ifdef MARKED
  char mark, comment[111];
#else
  char comment[112];
#endif
#endif
#ifdef MOVED
  long quantity;
#endif
};

static volatile struct settings {
  long scale, offset;
} settings;

int main(int argc, char **argv) {
  struct order *orders = line_aligned(ORDERS, sizeof *orders);
  uint64_t state = 1;
  long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
  // The loop keeps its counts to itself until it ends, by when a full profile has no room for any.
  if (argc > 2)
    orders->quantity = strtol(argv[2], NULL, 10);
  settings.scale = settings.offset = 1;
  for (long step = 0; step < steps; step++) {
    struct order *order = &orders[next_index(&state, ORDERS)];
    order->quantity += order->price.cents;
#ifdef SETTINGS
    KEEP(settings.scale * settings.scale + settings.offset * settings.offset);
#endif
#ifdef READS
    for (int read = 0; read < READS; read++)
      KEEP(((volatile struct order *)order)->quantity);
#endif
#ifdef MARKED
    KEEP(orders[next_index(&state, ORDERS)].mark);
#endif
    KEEP(order);
  }
}

// One struct for each thing that a report can show, with names that mean something in HTML.
#include "crew.h"

struct Ring {
  long produced, consumed;
};

struct Wire {
  int kind : 3, length : 13;
  union {
    int whole;
    float real;
  };
  char body[100000];
};

#line 100 "</script><!--<img src=x onerror=alert(1)> & \"it's\" #1 50%.cpp"
template <char Tag> struct Order {
  long price;
  char note[120];
  long quantity;
  char history[120];
};

static Ring *ring;

static void advance(int thread) {
  if (thread) {
    REPEAT(10 * STEPS_PER_BATCH, ring, ring->consumed++);
  } else {
    REPEAT(10 * STEPS_PER_BATCH, ring, ring->produced++);
  }
}

int main() {
  const size_t count = 100000;
  auto *orders = static_cast<Order<'<'> *>(line_aligned(count, sizeof(Order<'<'>)));
  uint64_t seed = 1;
  REPEAT(2000000, orders, {
    Order<'<'> &order = orders[next_index(&seed, count)];
    order.quantity += order.price;
  });

  ring = static_cast<Ring *>(line_aligned(1, sizeof(Ring)));
  run_crew(2, advance);

  static Wire wire;
  wire.whole = 1;
  return fwrite(&wire, sizeof wire, 0, stdout) != 0;
}

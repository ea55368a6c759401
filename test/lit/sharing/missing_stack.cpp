// A hot-cold finding shows the usual way to the access that misses most, inlined calls included.
// The program's path has a space and an accent in it.
// RUN: mkdir -p "%t é" && %cxx -O2 -g %s -o "%t é/program" && "%t é/program" 2>&1 | FileCheck %s
#include "case.h"

namespace book {

struct Order {
  long price;
  char client[120];
  long quantity;
  char notes[120];
};

enum { OrderCount = 4096 };

__attribute__((noinline)) static long total(Order *orders, long times) {
  uint64_t state = 1;
  long sum = 0;
  REPEAT(times, orders, {
    const Order &order = orders[next_index(&state, OrderCount)];
    sum += order.price * order.quantity;
  });
  return sum;
}

__attribute__((noinline)) static long glance(Order *orders) { return total(orders, 20000) + 1; }

__attribute__((always_inline)) static long audit(Order *orders) {
  return total(orders, 2000000) + 1;
}

} // namespace book

int main() {
  auto *orders = static_cast<book::Order *>(line_aligned(book::OrderCount, sizeof(book::Order)));
  printf("%ld\n", book::glance(orders) + book::audit(orders));
}

// CHECK:      Hottest missing stack:
// CHECK-NEXT:   #0 book::total {{.*}}missing_stack.cpp:20
// CHECK-NEXT:   #1 book::audit{{.*}}missing_stack.cpp:30
// CHECK-NEXT:   #2 main {{.*}}missing_stack.cpp:37
// CHECK-NOT:    #3

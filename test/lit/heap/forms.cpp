// `new`, the standard containers, exceptions, and allocation during constant evaluation.
// RUN: %fresh && %cxx -std=c++20 -O0 %s -o host && %profiled ./host
// RUN: %census run.* | FileCheck %s
// RUN: %fresh && %cxx -std=c++20 -O2 %s -o host && %profiled ./host
// RUN: %census run.* | FileCheck %s
// LINT: -std=c++20
#include "case.h"

#include <list>
#include <map>
#include <vector>

#define DEFINE(name)                                                                               \
  struct name {                                                                                    \
    long value, others[3];                                                                         \
  }
DEFINE(a_single);
DEFINE(c_element);
DEFINE(d_listed);
DEFINE(e_mapped);
DEFINE(f_base);
struct f_derived : f_base {};

struct b_destroyed {
  ~b_destroyed() { KEEP(this); }
  long value;
};

struct g_throwing {
  explicit g_throwing(bool throws) {
    KEEP(this);
    if (throws)
      throw 1;
  }
  long value = 0;
};

template <typename Object> static void use(Object *object) { REPEAT(1, object, object->value = 1); }

constexpr int length(int count) {
  auto *objects = new a_single[count];
  delete[] objects;
  return count;
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): what stays alive is the subject.
int main(int count, char ** /*arguments*/) {
  switch (count) {
  case length(2):
    return 1;
  default:
    break;
  }
  // CHECK: a_single: 5 240; [[@LINE+2]] new new 5;
  for (int i = 0; i < 5; i++)
    use(new a_single);
  // The array's length lies before it.
  // CHECK-NEXT: b_destroyed: 100 816; [[@LINE+2]] new[] new 100;
  for (int i = 0; i < 3; i++) {
    auto *objects = new b_destroyed[100 * size_t(count)];
    use(objects);
    delete[] objects;
    KEEP(new char[808]);
  }
  // Both the old room and the new are there while it grows.
  // CHECK-NEXT: c_element: 192 6176; {{[0-9]+}} std::allocator container 192;
  std::vector<c_element> elements;
  for (int i = 0; i < 100; i++)
    use(&elements.emplace_back()); // NOLINT(performance-inefficient-vector-operation)
  // CHECK-NEXT: d_listed: 7 448; {{[0-9]+}} std::allocator container 7;
  std::list<d_listed> listed(7);
  use(&listed.front());
  // CHECK-NEXT: e_mapped: 9 720; {{[0-9]+}} std::allocator container 9;
  std::map<int, e_mapped> mapped;
  for (int i = 0; i < 9; i++)
    use(&mapped[i]);
  // CHECK-NEXT: f_base: 1 48; [[@LINE+1]] new new 1;
  use(new f_derived);
  // CHECK-NEXT: g_throwing: 1 32; [[@LINE+3]] new new 1;
  for (int i = 0; i < 10; i++) {
    try {
      use(new g_throwing(i < 9 * count));
    } catch (int) {
      KEEP(new long);
    }
  }
  // CHECK-NEXT: end
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

// Each instance of a template has an allocation site of its own.
// RUN: %fresh && %cxx -O2 %s -o host && %profiled ./host
// RUN: cachefrag report --sort=memory run.* | FileCheck %s
// CHECK: 4.0 MiB in allocate<int> {{.*}}template_lines.cpp
// CHECK-NEXT: 2.0 MiB in allocate<double> {{.*}}template_lines.cpp
#include "case.h"

struct numbers {
  double *reals;
  int *integers;
};

template <class Number> Number *allocate(size_t count) {
  return static_cast<Number *>(malloc(count * sizeof(Number)));
}

int main() {
  numbers all = {allocate<double>(1 << 18), allocate<int>(1 << 20)};
  KEEP(&all);
  free(all.reals);
  free(all.integers);
}

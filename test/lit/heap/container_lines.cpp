// With debug information, a container's allocations have the user's line, inlined or not.
// RUN: %fresh && %cxx -g -O0 %s -o host && %profiled ./host && %census run.* | FileCheck %s
// RUN: %fresh && %cxx -g -O2 %s -o host && %profiled ./host && %census run.* | FileCheck %s
#include "case.h"

#include <map>
#include <vector>

struct a_mapped {
  long value, others[3];
};

struct b_element {
  long value, others[3];
};

int main(int count, char ** /*arguments*/) {
  std::map<int, a_mapped> mapped;
  std::vector<b_element> elements;
  // The first line that can insert stands for the later ones.
  // CHECK: a_mapped: 9 720; [[@LINE+2]] std::allocator container 9;
  for (int i = 0; i < 9 * count; i++)
    mapped[i].value = i;
  // CHECK-NEXT: b_element: 24 800; [[@LINE+2]] std::allocator container 24;
  for (int i = 0; i < 9 * count; i++)
    elements.push_back({}); // NOLINT(performance-inefficient-vector-operation)
  for (int i = 0; i < 9 * count; i++)
    elements[i].value = mapped[i].value;
  KEEP(elements.data());
}

// Naming the elements that a loop copies does not keep the loop from being vectorised.
// RUN: %cc -O2 -Rpass=loop-vectorize -c %s -o %t.o 2>&1 | FileCheck %s

struct point {
  int x, y;
};

union value {
  struct point point;
  long whole;
};

int sum_of_copies(const struct point *points, int count) {
  int sum = 0;
  // CHECK-DAG: still_vectorised.c:[[@LINE+1]]:{{.*}} vectorized loop
  for (int i = 0; i < count; i++) {
    struct point copy = points[i];
    sum += copy.y;
  }
  return sum;
}

int sum_in_unions(const union value *values, int count) {
  int sum = 0;
  // CHECK-DAG: still_vectorised.c:[[@LINE+1]]:{{.*}} vectorized loop
  for (int i = 0; i < count; i++)
    sum += values[i].point.x + values[i].point.y;
  return sum;
}

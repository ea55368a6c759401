// An offset that is too large for a step is split between the pointer and the step.
// RUN: %cc -O1 -S -emit-llvm %s -o - | FileCheck %s

struct wide {
  long first, near;
  char between[30000 - 2 * sizeof(long)];
  long far;
};

// The steps are 8 from the first pointer and -2,768 from the second. Both may be timed.
// CHECK: @cachefrag.steps = {{.*}} c"\22\00\C3\D4"
// CHECK: [[SECOND:%.*]] = getelementptr i8, ptr [[FIRST:%.*]], i64 32768
// CHECK-NEXT: @cachefrag.count_and_trace{{.*}}(ptr nest [[FIRST]], i64 {{[0-9]+}}, ptr [[SECOND]])
long sum(const struct wide *wide) { return wide->near + wide->far; }

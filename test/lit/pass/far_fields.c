// An offset that is too large for a step is split between the pointer and the step.
// RUN: %cc -O1 -S -emit-llvm %s -o %t.ll && %python %S/Inputs/steps.py < %t.ll > %t.steps
// RUN: cat %t.steps %t.ll | FileCheck %s

struct wide {
  long first, near;
  char between[30000 - 2 * sizeof(long)];
  long far;
};

// CHECK: steps: first+8 timed, second-2768 timed{{$}}
// CHECK: [[SECOND:%.*]] = getelementptr i8, ptr [[FIRST:%.*]], i64 32768
// CHECK-NEXT: @cachefrag.count_and_trace{{.*}}(ptr nest [[FIRST]], i64 {{[0-9]+}}, ptr [[SECOND]])
long sum(const struct wide *wide) { return wide->near + wide->far; }

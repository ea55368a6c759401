// The fast body of a loop holds no call, and the tracing body one for each access.
// RUN: %cc -O1 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %cc -O1 -S -emit-llvm -fno-sanitize-cachefrag-sampling %s -o - \
// RUN:   | FileCheck %s --check-prefix=COUNTS

struct link {
  struct link *next;
  long value;
};

// CHECK-LABEL: define {{.*}} @sum(
// CHECK-NOT: @cachefrag.trace
// CHECK: ret i64
// CHECK-COUNT-2: call {{.*}} @cachefrag.trace
// CHECK-NOT: call {{.*}} @cachefrag.trace
// COUNTS-NOT: cachefrag.{{sample|trace}}
long sum(const struct link *link) {
  long total = 0;
  for (; link; link = link->next)
    total += link->value;
  return total;
}

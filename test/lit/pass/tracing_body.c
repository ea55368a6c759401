// The fast body of a loop holds no call, and the tracing body one for the whole run of accesses.
// RUN: %cc -O1 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %cc -O1 -S -emit-llvm -fno-sanitize-cachefrag-sampling %s -o - \
// RUN:   | FileCheck %s --check-prefix=COUNTS

struct link {
  struct link *next;
  long value;
};

// CHECK-LABEL: define {{.*}} @sum(
// CHECK-NOT: @cachefrag.{{sample|trace|count_and_trace}}
// CHECK: ret i64
// CHECK: call {{.*}} @cachefrag.sample
// CHECK: call {{.*}} @cachefrag.count_and_trace
// CHECK-NOT: call {{.*}} @cachefrag.{{trace|count_and_trace|add}}
// CHECK: {{^}}}
// COUNTS-NOT: cachefrag.{{sample|trace|count_and_trace}}
long sum(const struct link *link) {
  long total = 0;
  for (; link; link = link->next)
    total += link->value;
  return total;
}

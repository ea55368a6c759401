// A sampled build describes its variables, but without LLVM's slow tracking of assignments.
// RUN: %cc -O2 -g -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=info-assignment
// CHECK: DILocalVariable(name: "doubled"

struct counter {
  long value;
};

void inspect(long *number);

long twice(const struct counter *counter) {
  long doubled = 2 * counter->value;
  inspect(&doubled);
  return doubled;
}

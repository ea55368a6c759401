// Loops that Clang vectorises stay vectorised: their counts are added once, after the loop.
// RUN: %cc -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %cc -O2 -S -emit-llvm -fno-sanitize-cachefrag-sampling %s -o - | FileCheck %s

struct samples {
  int values[1024];
  int gain;
};

// CHECK-LABEL: define {{.*}} @total(
// CHECK: load <4 x i32>
int total(const struct samples *samples, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    sum += samples->values[i] * samples->gain;
  return sum;
}

// CHECK-LABEL: define {{.*}} @clamp(
// CHECK: store <4 x i32>
void clamp(int *restrict output, const struct samples *samples) {
  for (int i = 0; i < 1024; i++)
    output[i] = samples->values[i] > 0 ? samples->values[i] : 0;
}

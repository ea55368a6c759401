// The source of a short copy may be timed like a load, and its target never.
// RUN: %cc -O1 -S -emit-llvm %s -o - -DSOURCE=const -DLONGS=4 | FileCheck %s --check-prefix=TIMED
// RUN: %cc -O1 -S -emit-llvm %s -o - -DSOURCE=volatile -DLONGS=4 | FileCheck %s
// RUN: %cc -O1 -S -emit-llvm %s -o - -DSOURCE=const -DLONGS=40 | FileCheck %s
// LINT: -DSOURCE=const -DLONGS=4

struct element {
  long values[LONGS];
};

// The steps are the two objects, the load and the store. 1 means `from`, and 2 "may be timed".
// TIMED: @cachefrag.steps = {{.*}} c"\00\00\01\00\03\00\00\00"
// CHECK: @cachefrag.steps = {{.*}} c"\00\00\01\00\01\00\00\00"
void copy(struct element *to, SOURCE struct element *from) { *to = *from; }

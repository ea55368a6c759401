// The source of a short copy may be timed like a load, and its target never.
// RUN: steps() { %cc -O1 -S -emit-llvm %s -o - "$@" | %python %S/Inputs/steps.py; }
// RUN: steps -DSOURCE=const -DLONGS=4 | FileCheck %s --check-prefix=TIMED
// RUN: steps -DSOURCE=volatile -DLONGS=4 | FileCheck %s
// RUN: steps -DSOURCE=const -DLONGS=40 | FileCheck %s
// LINT: -DSOURCE=const -DLONGS=4

struct element {
  long values[LONGS];
};

// The steps are the two objects, the load and the store. The second pointer is `from`.
// TIMED: steps: first+0, second+0, second+0 timed, first+0{{$}}
// CHECK: steps: first+0, second+0, second+0, first+0{{$}}
void copy(struct element *to, SOURCE struct element *from) { *to = *from; }

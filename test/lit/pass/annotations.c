// The plugin leaves none of its scaffolding behind, and keeps the user's own annotations.
// RUN: %cc -O0 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=cachefrag_mark \
// RUN:   --implicit-check-not=cachefrag.field --implicit-check-not='cachefrag.count(' \
// RUN:   --implicit-check-not='module asm "/*' --implicit-check-not='call void @llvm.assume'
// It adds no warning of its own, and works when the compile is split over processes.
// RUN: %cc -Weverything -Wno-missing-prototypes -Werror -O2 -c %s -o %t.o
// RUN: rm -rf %t.dir && mkdir %t.dir && cd %t.dir && %cc -O2 -save-temps -c %s
// RUN: FileCheck %s --check-prefix=SPLIT < %t.dir/annotations.s

// CHECK: module asm "# the user's"
__asm__("# the user's");

// CHECK: c"noted\00"
struct pair {
  int left __attribute__((annotate("noted")));
  int right;
};

// CHECK: call ptr @llvm.ptr.annotation
// SPLIT: __cachefrag_thread
int add(struct pair *pair) { return pair->left + pair->right; }

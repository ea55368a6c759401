// A function that calls nothing gets no frame from its instrumentation, and nothing lives below its
// stack pointer, where the calls of thunks write. Code that may still be inlined keeps real calls.
// So does Clang 16, where a thunk that saves its caller's registers cannot return a value.
// UNSUPPORTED: clang-16
// RUN: %cc -O2 -S %s -o - | FileCheck %s
// RUN: %cc -O2 -S -fno-sanitize-cachefrag-sampling %s -o - | FileCheck %s
// RUN: %cc -O2 -S -flto %s -o - | FileCheck %s --check-prefix=LTO
// RUN: %cc -O2 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=LTO
//
// The registers that those calls are said to change need not exist.
// RUN: %cc -O2 -c -Werror -mgeneral-regs-only -DINTEGERS_ONLY %s -o %t.o
// RUN: %cc -O2 -c -Werror -fPIC -mcmodel=large -masm=intel %s -o %t.o

struct body {
  long mass;
  double speed;
};

// CHECK-LABEL: {{^}}mass_of:
// CHECK-NOT: {{push|%rsp}}
// CHECK: .cfi_endproc
// LTO-NOT: asm {{.*}}"call
long mass_of(const struct body *body) { return body->mass; }

#ifndef INTEGERS_ONLY
// CHECK-LABEL: {{^}}momentum:
// CHECK-NOT: -{{[0-9]+}}(%rsp)
// CHECK: .cfi_endproc
double momentum(const struct body *body, double scale) { return scale * body->speed; }
#endif

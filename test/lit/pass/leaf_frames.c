// A function that calls nothing gets no frame from its instrumentation, and nothing lives below its
// stack pointer, where the calls of thunks write. Code that may still be inlined keeps real calls.
// RUN: %cc -O2 -c %s -o %t.o && llvm-objdump -d --disassemble-symbols=mass_of,momentum %t.o \
// RUN:   | FileCheck %s
// RUN: %cc -O2 -c -fno-sanitize-cachefrag-sampling %s -o %t.o
// RUN: llvm-objdump -d --disassemble-symbols=mass_of,momentum %t.o | FileCheck %s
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

// CHECK-LABEL: <mass_of>:
// CHECK-NOT: {{push|%rsp}}
// LTO-NOT: asm {{.*}}call
long mass_of(const struct body *body) { return body->mass; }

#ifndef INTEGERS_ONLY
// CHECK-LABEL: <momentum>:
// CHECK-NOT: -0x{{[0-9a-f]+}}(%rsp)
double momentum(const struct body *body, double scale) { return scale * body->speed; }
#endif

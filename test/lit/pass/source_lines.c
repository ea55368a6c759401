// Without -g, the lines that the tables need are gone before code generation, which they slow down.
// RUN: %cc -O2 -S -emit-llvm %s -o - | not grep '!dbg'
// RUN: %cc -O2 %s -o %t && env CACHEFRAG_OPTIONS=profile=%t.profile:report=0 %t
// RUN: cachefrag report --format=json %t.profile | grep '"line": *19'
//
// They stay where the user asks for them, or for remarks.
// RUN: %cc -O2 -gline-tables-only -S -emit-llvm %s -o - | grep '!dbg'
// RUN: %cc -O2 -Rpass-analysis=prologepilog -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %cc -O2 -foptimization-record-file=%t.yaml -c %s -o %t.o
// RUN: grep -A2 'Pass: *prologepilog' %t.yaml | grep DebugLoc

struct counter {
  long value;
} counter;

// CHECK:     source_lines.c:[[@LINE+2]]:{{.*}} stack bytes
// CHECK-NOT: could not determine
int main(void) {
  counter.value++;
  return 0;
}

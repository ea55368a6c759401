// What emulation cannot show: no signal can part a counter's load from its store, the thread
// pointer is read again after a call, and the load of the thread's block waits for that of the
// unit's offset.
// DEFINE: %{compile} = %cc --target=aarch64-linux-gnu -O2 -fno-sanitize-cachefrag-sampling -S %s -o -
// RUN: %{compile} | FileCheck %s --check-prefixes=CHECK,EXCLUSIVE
// RUN: %{compile} -march=armv8.1-a | FileCheck %s --check-prefixes=CHECK,ATOMIC
// RUN: %{compile} -DOWN_EXCLUSIVES | FileCheck %s --check-prefix=OWN --implicit-check-not=stxr
struct task {
  long before, after;
};

void yield(void);

// CHECK-LABEL: step:
// CHECK: mrs {{.*}}TPIDR_EL0
// CHECK: eor [[ZERO:x[0-9]+]], [[OFFSET:x[0-9]+]], [[OFFSET]]
// CHECK: ldr {{x[0-9]+}}, [{{x[0-9]+}}, [[ZERO]]]
// EXCLUSIVE: ldxr
// EXCLUSIVE-NEXT: add
// EXCLUSIVE-NEXT: stxr
// ATOMIC: stadd
// CHECK: bl yield
// CHECK: mrs {{.*}}TPIDR_EL0
void step(struct task *task) {
  task->before = 1;
  yield();
  task->after = 1;
}

#ifdef OWN_EXCLUSIVES
// OWN-LABEL: peek:
long peek(struct task *task) { return __builtin_arm_ldrex(&task->before) + task->after; }
#endif

// An ifunc resolver calls another unit, which in a static program is before threads have storage.
// RUN: %fresh && %cc -O2 -fPIE -c %s -o host.o && %cc -O2 -fPIE -c %S/Inputs/plugin.c
// RUN: for link in -static '-static-pie -fuse-ld=lld' -static-libsan -fuse-ld=bfd -fuse-ld=lld; do \
// RUN:   %cc $link host.o plugin.o -o host && env CACHEFRAG_OPTIONS=profile=run:report=0 ./host && \
// RUN:   %counts run | FileCheck %s || exit 1; \
// RUN: done
// CHECK: codec.frames loads=0 stores=100007;
void decode(long times);

static _Thread_local char far_from_the_thread_pointer[1 << 20] = {1};

static int chosen(void) { return *(volatile char *)far_from_the_thread_pointer != 1; }

__attribute__((used)) static int (*resolve(void))(void) {
  decode(100000);
  return chosen;
}
int dispatched(void) __attribute__((ifunc("resolve")));

int main(void) {
  decode(7);
  return dispatched();
}

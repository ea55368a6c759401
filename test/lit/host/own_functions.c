// The host defines every function that the runtime imports, and none of those is called. A static
// program has no other C library than its own, but its clock is still left alone.
// RUN: %fresh && readelf -W --dyn-syms %runtime/libcachefrag.so \
// RUN:   | sed -n 's/.* FUNC .* UND \([a-z][a-z0-9_]*\)@.*/void \1(void) { __builtin_trap(); }/p' \
// RUN:   > all.c && grep -w clock_gettime all.c > clock.c && grep -qw mmap all.c
// RUN: %plain_cc -w -fno-builtin -c all.c clock.c && %cc -O1 -c %s -o host.o
// RUN: echo 'split:other*' > suppressions
// RUN: for link in all.o 'all.o -static-libsan' 'all.o -no-pie -static-libsan' 'clock.o -static'; do \
// RUN:   %cc host.o $link -o host && \
// RUN:   env CACHEFRAG_OPTIONS=profile=run:suppressions=suppressions ./host 2> err && \
// RUN:   FileCheck %s --implicit-check-not=warning < err && \
// RUN:   %counts run | grep 'item.first loads=0 stores=1000000;' || exit 1; \
// RUN: done
// CHECK: SUMMARY: cachefrag:
#include "case.h"

#include <pthread.h>

static struct item {
  long first, cold[30], last;
} items[4096];

static void *work(void *unused) {
  uint64_t seed = 1;
  for (int i = 0; i < 500000; i++) {
    struct item *item = &items[next_index(&seed, 4096)];
    REPEAT(1, item, item->first = item->last);
  }
  return unused;
}

int main(void) {
  pthread_t thread;
  work(NULL);
  return pthread_create(&thread, NULL, work, NULL) != 0 || pthread_join(thread, NULL) != 0;
}

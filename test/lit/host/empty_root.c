// A static program reports where there is nothing else: no cachefrag, no libraries and no /proc.
// REQUIRES: chroot
// RUN: %fresh && mkdir root && %cc -O1 -static -static-libsan %s -o root/host
// RUN: %chroot root /host 2>&1 | FileCheck %s --implicit-check-not=warning
// CHECK: struct item
// CHECK: SUMMARY: cachefrag:
#include "Inputs/host.h"

static struct item {
  long first, cold[30], last;
} items[4096];

int main(void) {
  REQUIRE(access("/proc", F_OK) != 0);
  uint64_t seed = 1;
  for (int i = 0; i < 2000000; i++) {
    struct item *item = &items[next_index(&seed, 4096)];
    REPEAT(1, item, item->first = item->last);
  }
}

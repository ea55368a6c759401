// Units of another ABI get one message and their spare counters; the rest is still counted.
// RUN: %fresh && %cc -O1 -I%root/include %s -o host && ./host 2>&1 | FileCheck %s
// CHECK: warning: {{.*}}host holds code that does not match this runtime (ABI version 99, not
// CHECK-NOT: warning
// CHECK: SUMMARY: cachefrag:
#include "Inputs/host.h"

#include "cachefrag_abi.h"

int main(void) {
  static uint64_t spare[1];
  static struct cf_unit_handle unit = {.abi_version = 99, .spare_counters = spare};
  __cachefrag_register(&unit);
  __cachefrag_register(&unit);
  REQUIRE(__cachefrag_attach(&unit) == unit.spare_counters);
}

// Units of another ABI get one message and their spare counters; the rest is still counted.
// RUN: %fresh && %cc -O1 -I%root/include %s -o host
// RUN: ./host 99 2>&1 | FileCheck %s -DN=99
// RUN: ./host 2 2>&1 | FileCheck %s -DN=2
// CHECK: warning: {{.*}}host holds code that does not match this runtime (ABI version [[N]], not
// CHECK-NOT: warning
// CHECK: SUMMARY: cachefrag:
#include "Inputs/host.h"

#include "cachefrag_abi.h"

int main(int argc, char **argv) {
  static uint64_t spare[1];
  static struct cf_unit_handle unit = {.spare_counters = spare};
  unit.abi_version = (uint32_t)strtoul(argv[argc - 1], NULL, 10);
  __cachefrag_register(&unit);
  __cachefrag_register(&unit);
  REQUIRE(__cachefrag_attach(&unit) == unit.spare_counters);
}

// The runtime finds the program's globals, however it is linked.
// RUN: %fresh && %plain_cc -fPIE -D_GNU_SOURCE -I%root/runtime -I%root/include -c %s \
// RUN:   %root/runtime/collect/system/{mappings,system}.c
// RUN: for link in -pie -no-pie -static -static-pie; do for linker in bfd lld; do \
// RUN:   %plain_cc *.o $link -fuse-ld=$linker -o host && ./host || exit 1; done || exit 1; done
#include "Inputs/host.h"
#include "collect/system/mappings.h"

static long with_value = 1, zeroed[1000];

static int holds(struct cf_mapping data, const void *address) {
  return data.start <= (uintptr_t)address && (uintptr_t)address < data.end;
}

int main(void) {
  struct cf_mapping data = cf_static_data();
  REQUIRE(holds(data, &with_value) && holds(data, &zeroed[999]));
  REQUIRE(!holds(data, "constant") && !holds(data, malloc(1)));
}

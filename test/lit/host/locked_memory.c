// A host may lock its memory under a limit that is smaller than the profile's mapping, and what the
// runtime maps afterwards takes nothing from that limit.
// RUN: %fresh && %cc -O1 %s -o host && env CACHEFRAG_OPTIONS=profile=run ./host 2> err
// RUN: not grep 'cannot .* the profile' err && %counts run | FileCheck %s
// CHECK: vault.reads loads=0 stores=3000000;
// REQUIRES: lockable-memory
#include "Inputs/host.h"

#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum { LIMIT_BYTES = 8 << 20, SLACK_KIB = 64 };

static struct vault {
  long reads;
} vault;

__attribute__((disable_sanitizer_instrumentation)) static void drop_capabilities(void) {
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  REQUIRE(syscall(SYS_capset, &header, (struct __user_cap_data_struct[2]){0}) == 0);
}

int main(void) {
  drop_capabilities();
  REQUIRE(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){LIMIT_BYTES, LIMIT_BYTES}) == 0);
  REQUIRE(mlockall(-1) == -1 && errno == EINVAL);
  REQUIRE(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
  long locked_kib = status_kib("VmLck:");
  TOUCH(3000000, vault, reads);
  REQUIRE(locked_kib > 0 && status_kib("VmLck:") <= locked_kib + SLACK_KIB);

  REQUIRE(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){1, 1}) == 0);
  REQUIRE(mlockall(MCL_CURRENT) == -1 && errno == ENOMEM);
  munlockall();
}

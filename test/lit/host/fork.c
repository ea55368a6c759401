// Over all the profiles of a family each access counts once, however the children were made, and
// after a chdir.
// RUN: %fresh && %cc -O2 %s -o host && %profiled ./host && %counts run.* | FileCheck %s
// RUN: test "$(ls run.* | wc -l)" -ge 6
// Without %p the parent has the plain name.
// RUN: env CACHEFRAG_OPTIONS=profile=plain ./host && %counts plain* | FileCheck %s
// RUN: %counts plain | FileCheck %s --check-prefix=PARENT
// Without a profile, each child's exit report holds its own counts.
// RUN: ./host 2>&1 | grep -c ' child  *0  *10 ' | grep -x 4
// CHECK: work.after loads=0 stores=5;
// CHECK-NEXT: work.before loads=0 stores=1000;
// CHECK-NEXT: work.child loads=0 stores=40;
// CHECK-NEXT: work.grandchild loads=0 stores=7;
// CHECK-NEXT: work.vforked loads=0 stores=3;
// PARENT: work.before loads=0 stores=1000;
// PARENT-NEXT: work.vforked loads=0 stores=3;
#include "Inputs/host.h"

#include <sys/syscall.h>

static struct work {
  long before, child, grandchild, vforked, after;
} work;

__attribute__((noinline)) static void touch_before(void) { TOUCH(1, work, before); }

__attribute__((noinline)) static void finish_child(pid_t child) {
  if (child == 0) {
    TOUCH(10, work, child);
    exit(0);
  }
  await_success(child);
}

__attribute__((noinline)) static void touch_grandchild(void) { TOUCH(7, work, grandchild); }

__attribute__((noinline)) static void make_idle_child_and_grandchild(void) {
  pid_t child = fork();
  if (child == 0) {
    child = fork();
    if (child == 0)
      touch_grandchild();
    else
      await_success(child);
    _exit(0);
  }
  await_success(child);
}

int main(void) {
  pid_t child = vfork();
  if (child == 0) {
    TOUCH(3, work, vforked);
    _exit(0);
  }
  await_success(child);
  for (int i = 0; i < 1000; i++)
    touch_before();
  REQUIRE(chdir("/") == 0);
  finish_child(fork());
  finish_child(fork());
  finish_child(_Fork());
  finish_child((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
  make_idle_child_and_grandchild();
  TOUCH(5, work, after);
}

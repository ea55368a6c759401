// The profile keeps growing after the host has lost the means to open it: by a chroot and a change
// of user where it is root, and everywhere by a moved folder and a limit of no descriptors.
// RUN: %fresh && %cc -O1 -pthread %s -o host && mkdir before jail
// RUN: env CACHEFRAG_OPTIONS=profile=before/run ./host 2> err
// RUN: grep SUMMARY: err && ! grep warning err
// RUN: %counts after/run | FileCheck %s
// CHECK: server.requests loads=0 stores=4000000;
#include "Inputs/host.h"

enum { NOBODY = 65534 };

static struct server {
  long requests;
} server;

static void *serve(void *unused) {
  TOUCH(2000000, server, requests);
  return unused;
}

int main(void) {
  REQUIRE(rename("before", "after") == 0);
  if (chroot("jail") == 0)
    REQUIRE(chdir("/") == 0 && setuid(NOBODY) == 0);
  REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0);
  pthread_t thread = start_thread(serve, NULL);
  serve(NULL);
  pthread_join(thread, NULL);
}

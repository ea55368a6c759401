// A daemon closes every descriptor and gets them back for its own files, which stay untouched. Its
// profile still grows, and its report reaches log_path.
// RUN: %fresh && %cc -O1 -pthread %s -o host
// RUN: %profiled ./host && %counts run.* | FileCheck %s
// RUN: test "$(cat data.* | wc -c)" = 0
// RUN: env CACHEFRAG_OPTIONS=log_path=log ./host && grep SUMMARY: log.*
// CHECK: service.requests loads=0 stores=3000000;
#include "Inputs/host.h"

static struct service {
  long requests;
} service;

static void *serve(void *unused) {
  TOUCH(1000000, service, requests);
  return unused;
}

static void reuse_every_descriptor(void) {
  closefrom(0);
  char name[] = "data.0";
  for (int i = 0; i < 3; i++, name[5]++)
    REQUIRE(open(name, O_WRONLY | O_CREAT | O_APPEND, 0600) == i);
  for (int descriptor = 3; descriptor < 1024; descriptor++)
    dup2(0, descriptor);
  close(3);
}

int main(void) {
  serve(NULL);
  pid_t child = fork();
  if (child != 0)
    await_success(child);
  reuse_every_descriptor();
  REQUIRE(chdir("/") == 0);
  run_thread(serve, NULL);
}

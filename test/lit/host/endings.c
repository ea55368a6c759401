// However a process ends, its status is its own and its counts are in its profile.
// RUN: %fresh && %cc -O1 -pthread %s -o host && ulimit -c 0
// RUN: for case in kill:137 crash:139 abort:134 _exit:3 quick_exit:4 small_stack:5 handler:6 \
// RUN:     pthread_exit:0; do \
// RUN:   ending=${case%%:*} status=0; \
// RUN:   env CACHEFRAG_OPTIONS=profile=run ./host $ending 2> $ending || status=$?; \
// RUN:   test $status = ${case#*:} && %counts run | FileCheck %s && rm run || exit 1; \
// RUN: done
// RUN: grep SUMMARY: small_stack && grep SUMMARY: handler && grep SUMMARY: pthread_exit
// CHECK: server.requests loads=0 stores=1234567;
#include "Inputs/host.h"

#include <limits.h>

static struct server {
  long requests;
} server;

static void *exit_with_5(void *unused) { exit(unused ? 0 : 5); }

static void exit_with_6(int number) { exit(number ? 6 : 0); }

static void exit_on_small_stack(void) {
  pthread_attr_t tiny;
  pthread_t thread;
  pthread_attr_init(&tiny);
  pthread_attr_setstacksize(&tiny, PTHREAD_STACK_MIN);
  REQUIRE(pthread_create(&thread, &tiny, exit_with_5, NULL) == 0);
  pause();
}

int main(int argc, char **argv) {
  const char *ending = argv[argc - 1];
  TOUCH(1234567, server, requests);
  signal(SIGTERM, exit_with_6);
  if (strcmp(ending, "kill") == 0)
    raise(SIGKILL);
  if (strcmp(ending, "crash") == 0)
    raise(SIGSEGV);
  if (strcmp(ending, "abort") == 0)
    abort();
  if (strcmp(ending, "_exit") == 0)
    _exit(3);
  if (strcmp(ending, "quick_exit") == 0)
    quick_exit(4);
  if (strcmp(ending, "small_stack") == 0)
    exit_on_small_stack();
  if (strcmp(ending, "handler") == 0)
    raise(SIGTERM);
  pthread_exit(NULL);
}

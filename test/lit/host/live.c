// A running server's profile can be read. A second run with the same name replaces the file without
// harming the first, which still has it mapped.
// RUN: %fresh && %cc -O1 %s -o host && export CACHEFRAG_OPTIONS=profile=run
// RUN: ./host '%counts run > first' '%counts run > second' './host' '%counts run > third'
// RUN: cat first second third | FileCheck %s
// RUN: %counts run | diff third - && test "$(ls run*)" = run
// CHECK: server.requests loads=0 stores=1000000;
// CHECK: server.requests loads=0 stores=2000000;
// CHECK: server.requests loads=0 stores=1000000;
#include "Inputs/host.h"

static struct server {
  long requests;
} server;

int main(int argc, char **argv) {
  for (int i = 1; i <= argc; i++) {
    TOUCH(1000000, server, requests);
    REQUIRE(i == argc || system(argv[i]) == 0);
  }
}

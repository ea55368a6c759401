// Of many short-lived children only the first eight print a report, and one says so.
// RUN: rm -rf %t && mkdir %t && cd %t && %cc -O2 %s -o host
// RUN: env CACHEFRAG_OPTIONS=profile=run.%%p:child_report_ms=1000000 ./host 0 0 2> err
// RUN: grep -c SUMMARY: err | grep -x 9
// RUN: grep -c 'short-lived children print no report' err | grep -x 1
//
// All of them keep their profiles.
// RUN: cachefrag report --struct=order run.* | FileCheck %s
// CHECK: quantity 0 12000
//
// All of them fail for a finding, and then say why.
// RUN: env CACHEFRAG_OPTIONS=exitcode=7:child_report_ms=1000000:%fixed_cache ./host 7 0 2> err
// RUN: grep -c SUMMARY: err | grep -x 12
// RUN: echo 'hot-cold:order' > accepted
// RUN: env CACHEFRAG_OPTIONS=exitcode=7:suppressions=accepted:child_report_ms=1000000 ./host 0 0 2> err
// RUN: grep -c SUMMARY: err | grep -x 9
//
// A child that has worked for long enough reports, and so does every child if the user asks.
// RUN: env CACHEFRAG_OPTIONS=child_report_ms=2:sampling_rate=0 ./host 0 3 2>&1 | grep -c SUMMARY: | grep -x 13
// RUN: env CACHEFRAG_OPTIONS=child_report_ms=0 ./host 0 0 2>&1 | grep -c SUMMARY: | grep -x 13
#include "case.h"

#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static struct order {
  long price;
  char note[120];
  long quantity;
} order;

static struct tally {
  int failures;
} tally;

static _Noreturn void serve(long least_cpu_ms) {
  REPEAT(1000, &order, order.price = 1; order.quantity = 2);
  while (clock() < least_cpu_ms * (CLOCKS_PER_SEC / 1000))
    continue;
  exit(0);
}

// The arguments are the children's expected status, and the CPU time that each uses.
int main(int count, char **arguments) {
  if (count != 3)
    return 2;
  long expected_status = strtol(arguments[1], NULL, 10);
  for (int i = 0; i < 12; i++) {
    int status = -1;
    if (fork() == 0)
      serve(strtol(arguments[2], NULL, 10));
    wait(&status);
    tally.failures += !WIFEXITED(status) || WEXITSTATUS(status) != expected_status;
  }
  if (expected_status)
    _exit(tally.failures);
  return tally.failures;
}

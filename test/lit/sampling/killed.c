// The bursts of a process that is killed stand for its work up to then.
// RUN: %cc -O2 %s -o %t
// RUN: not --crash %sampled %t
// RUN: %bursts %t.profile 'near(accesses, 3e7)'
#include "Inputs/work.h"

#include <signal.h>

int main(void) {
  work(30000000);
  return raise(SIGKILL);
}

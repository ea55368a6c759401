// A child's bursts stand for its own work alone, also where it is forked in mid-burst.
// RUN: %cc -O2 %s -o %t && rm -f %t.profile*
// RUN: %sampled %t
// RUN: %bursts %t.profile 'near(accesses, 2e7)'
// RUN: %bursts %t.profile.* 'near(accesses, 5e6)' 'bursts >= 15' 'stacks > 0'
#include "Inputs/work.h"

#include <sys/wait.h>
#include <unistd.h>

int main(void) {
  work(10000);
  pid_t child = fork();
  work(child ? 20000000 : 5000000);
  int status = 0;
  return child && (waitpid(child, &status, 0) != child || status != 0);
}

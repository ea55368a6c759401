// A stack is copied only as far as it goes, and none of its bytes reach the profile.
// RUN: %cc -O2 %s -o %t
// RUN: %sampled %t
// RUN: %bursts %t.profile 'stacks > 0'
// RUN: not grep -q kkkkkkkkkkkkkkkk %t.profile
#include "Inputs/work.h"

#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_BYTES = 64 << 10 };

static void keep_a_secret(void) {
  char secret[64];
  memset(secret, 'k', sizeof secret);
  KEEP(secret);
  work(1000000);
  KEEP(secret);
}

int main(void) {
  char *stack = mmap(NULL, 2L * STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ucontext_t caller, coroutine;
  if (mprotect(stack, STACK_BYTES, PROT_READ | PROT_WRITE) != 0 || getcontext(&coroutine) != 0)
    return 1;
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, keep_a_secret, 0);
  return swapcontext(&caller, &coroutine) != 0 || munmap(stack, 2L * STACK_BYTES) != 0;
}

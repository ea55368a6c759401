#include "hook/own_stack.h"

#include "collect/system/system.h"

#include <locale.h>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

/* The guard is larger than any frame, so that an overflow cannot step over it. */
enum { STACK_BYTES = 2 << 20, GUARD_BYTES = 128 << 10 };

/* It lies above the new stack, since contexts are too large for the old one. */
struct call {
  ucontext_t caller, callee;
  void (*function)(void *argument);
  void *argument;
  volatile bool has_run;
};

/* makecontext can pass only integers. */
static CF_THREAD_LOCAL struct call *current_call;

static void run_call(void) {
  int host_cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &host_cancel_state);
  /* For "C", glibc returns a constant and allocates nothing. */
  locale_t host_locale = uselocale(newlocale(LC_ALL_MASK, "C", NULL));

  current_call->function(current_call->argument);
  current_call->has_run = true;

  uselocale(host_locale);
  pthread_setcancelstate(host_cancel_state, NULL);
}

bool cf_run_on_own_stack(void (*function)(void *argument), void *argument) {
  char *stack = cf_map_memory(STACK_BYTES + sizeof(struct call));
  if (!stack)
    return false;
  mprotect(stack, GUARD_BYTES, PROT_NONE);
  struct call *call = current_call = (struct call *)(stack + STACK_BYTES);
  call->function = function;
  call->argument = argument;
  getcontext(&call->callee);
  call->callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
  call->callee.uc_link = &call->caller;
  makecontext(&call->callee, run_call, 0);
  /* Not swapcontext, of which ASan warns. */
  getcontext(&call->caller);
  if (!call->has_run)
    setcontext(&call->callee);
  cf_unmap(stack, STACK_BYTES + sizeof(struct call));
  return true;
}

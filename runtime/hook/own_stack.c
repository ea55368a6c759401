#include "hook/own_stack.h"

#include "collect/system/cpu.h"
#include "collect/system/spare_stack.h"
#include "collect/system/system.h"

#include <locale.h>
#include <pthread.h>
#include <sys/mman.h>

/* The guard is larger than any frame, so that an overflow cannot step over it. */
enum { STACK_BYTES = 2 << 20, GUARD_BYTES = 128 << 10 };

struct stack {
  char frames[STACK_BYTES];
  uint64_t registers[CF_REGISTER_COUNT];
};

struct call {
  void (*function)(void *argument);
  void *argument;
};

static void run_call(void *argument, const uint64_t *registers) {
  (void)registers;
  const struct call *call = argument;
  int host_cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &host_cancel_state);
  /* For "C", glibc returns a constant and allocates nothing. */
  locale_t host_locale = uselocale(newlocale(LC_ALL_MASK, "C", NULL));

  call->function(call->argument);

  uselocale(host_locale);
  pthread_setcancelstate(host_cancel_state, NULL);
}

bool cf_run_on_own_stack(void (*function)(void *argument), void *argument) {
  struct stack *stack = cf_map_memory(sizeof *stack);
  if (!stack)
    return false;
  mprotect(stack, GUARD_BYTES, PROT_NONE);
  cf_call_on_stack(&(struct call){function, argument}, stack->registers, run_call);
  cf_unmap(stack, sizeof *stack);
  return true;
}

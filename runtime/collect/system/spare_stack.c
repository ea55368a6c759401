#include "collect/system/spare_stack.h"

#include "collect/system/cpu.h"
#include "collect/system/system.h"

#include <errno.h>

enum {
  /* The runtime needs a few kilobytes. The rest is for a host's handler of SIGSYS. */
  STACK_BYTES = 56 << 10,
  /* As many as threads can trace at once. Any more are mapped for the moment. */
  KEPT_STACKS = 16,
};

struct stack {
  char frames[STACK_BYTES];
  uint64_t registers[CF_REGISTER_COUNT];
  struct cf_wide_registers wide;
};

static struct stack *_Atomic free_stacks[KEPT_STACKS];

__asm__(".pushsection .text\n"
        ".globl cf_call_on_stack\n .hidden cf_call_on_stack\n .type cf_call_on_stack, %function\n"
        ".balign 16\n cf_call_on_stack:\n .cfi_startproc\n" CF_SWITCH_STACK ".cfi_endproc\n"
        ".size cf_call_on_stack, . - cf_call_on_stack\n"
        ".popsection");

static struct stack *take_stack(void) {
  for (int i = 0; i < KEPT_STACKS; i++) {
    struct stack *stack = free_stacks[i] ? atomic_exchange(&free_stacks[i], NULL) : NULL;
    if (stack)
      return stack;
  }
  return cf_map_memory(sizeof(struct stack));
}

static void give_back(struct stack *stack) {
  for (int i = 0; i < KEPT_STACKS; i++) {
    struct stack *none = NULL;
    if (atomic_compare_exchange_strong(&free_stacks[i], &none, stack))
      return;
  }
  cf_unmap(stack, sizeof *stack);
}

void cf_run_on_spare_stack(cf_stack_work *work, void *argument) {
  int host_errno = errno;
  uint64_t signal_mask = cf_block_signals(~CF_SYNCHRONOUS_SIGNALS);
  struct stack *stack = take_stack();
  if (stack) {
    cf_save_wide_registers(&stack->wide);
    cf_call_on_stack(argument, stack->registers, work);
    cf_restore_wide_registers(&stack->wide);
    give_back(stack);
  } else {
    work(argument, NULL);
  }
  cf_set_signal_mask(signal_mask);
  errno = host_errno;
}

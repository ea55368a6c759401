// A signal handler can unwind from any instruction of the thunks, as a profiler's does. The
// processor traps after each instruction of some calls, which lie in and between bursts.
// RUN: %fresh && check() { %cc "$@" %s -o host && CACHEFRAG_OPTIONS=report=0 ./host; }
// RUN: check -O2
// RUN: check -O2 -mcmodel=medium
// RUN: check -O2 -fno-sanitize-cachefrag-sampling
#include "Inputs/host.h"
#include "unwinds.h"

#include <x86intrin.h>

#define UNINSTRUMENTED __attribute__((noinline, disable_sanitizer_instrumentation))

enum { CALLS = 20000, CALLS_PER_STEPPED = 199, TRAP_FLAG = 0x100, LARGEST_DEPTH_BYTES = 1 << 14 };

static struct cell {
  long total, gap[8], weight;
  char text[32];
} cells[CALLS];

static void do_nothing(void) {}
static void (*volatile unknown)(void) = do_nothing;
static uintptr_t stack_start;
static volatile long step_count;

/* On its own stack, the runtime has blocked the signals that a profiler could use. */
UNINSTRUMENTED static void on_step(int signal, siginfo_t *info, void *context) {
  (void)signal, (void)info;
  if (stack_start - (uintptr_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RSP] >
      LARGEST_DEPTH_BYTES)
    return;
  if (!unwinds_to_main())
    abort();
  step_count++;
}

__attribute__((noinline)) static void update(struct cell *cell, struct cell *other, size_t turn) {
  cell->total += other->weight;
  unknown();
  if (turn % 2)
    memset(other->text, 0, turn % sizeof other->text);
}

/* A frame pointer keeps its own table true while the flags lie on the stack. */
UNINSTRUMENTED static void set_trap_flag(unsigned long long flag) {
  KEEP(__builtin_frame_address(0));
  __writeeflags((__readeflags() & ~TRAP_FLAG) | flag);
}

UNINSTRUMENTED int main(void) {
  static char handler_stack[1 << 16];
  stack_start = (uintptr_t)__builtin_frame_address(0);
  REQUIRE(sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL) ==
          0);
  struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  REQUIRE(sigaction(SIGTRAP, &action, NULL) == 0);
  for (size_t turn = 0; turn < CALLS; turn++) {
    set_trap_flag(turn % CALLS_PER_STEPPED ? 0 : TRAP_FLAG);
    update(&cells[turn], &cells[turn * 7 % CALLS], turn);
  }
  set_trap_flag(0);
  REQUIRE(step_count > 10 * CALLS / CALLS_PER_STEPPED);
}

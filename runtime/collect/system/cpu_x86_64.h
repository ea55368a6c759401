/* What cpu.h asks for, on x86-64. */
#ifndef CF_COLLECT_SYSTEM_CPU_X86_64_H
#define CF_COLLECT_SYSTEM_CPU_X86_64_H

#include <libunwind.h>
#include <stdint.h>
#include <ucontext.h>

#define CF_UNWIND_LIBRARY "libunwind-x86_64.so.8"

enum { CF_REGISTER_COUNT = UNW_X86_64_RIP + 1 };

static inline void cf_copy_registers(const ucontext_t *context, uint64_t *registers) {
  const greg_t *saved = context->uc_mcontext.gregs;
  registers[UNW_X86_64_RBX] = (uint64_t)saved[REG_RBX];
  registers[UNW_X86_64_RBP] = (uint64_t)saved[REG_RBP];
  registers[UNW_X86_64_RSP] = (uint64_t)saved[REG_RSP];
  registers[UNW_X86_64_R12] = (uint64_t)saved[REG_R12];
  registers[UNW_X86_64_R13] = (uint64_t)saved[REG_R13];
  registers[UNW_X86_64_R14] = (uint64_t)saved[REG_R14];
  registers[UNW_X86_64_R15] = (uint64_t)saved[REG_R15];
  registers[UNW_X86_64_RIP] = (uint64_t)saved[REG_RIP];
}

/* Rounds to nearest and traps on nothing. */
#define CF_DEFAULT_FLOAT_STATE 0x1f80U

/* Returns the state as it was. fesetenv would bring libm into the host. */
static inline uint32_t cf_swap_float_state(uint32_t state) {
  uint32_t previous = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(state);
  return previous;
}

#endif

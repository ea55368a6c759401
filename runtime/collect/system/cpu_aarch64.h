/* What cpu.h asks for, on AArch64. Its clock ticks too seldom to time a load. */
#ifndef CF_COLLECT_SYSTEM_CPU_AARCH64_H
#define CF_COLLECT_SYSTEM_CPU_AARCH64_H

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>

/* Compilers keep a chain of frame records here, each the next one's address and a return address.
 */
enum { CF_STACK_POINTER, CF_FRAME_POINTER, CF_REGISTER_COUNT };

/* A return address may be signed. This hint is xpaclri, which older processors skip. */
static inline uint64_t cf_without_signature(uint64_t address) {
  __asm__("mov x30, %0\n hint #7\n mov %0, x30" : "+r"(address) : : "x30");
  return address;
}

#define CF_SWITCH_STACK                                                                            \
  "mov x9, sp\n stp x9, x29, [x1]\n"                                                               \
  "stp x29, x30, [sp, #-16]!\n .cfi_def_cfa_offset 16\n"                                           \
  ".cfi_offset x29, -16\n .cfi_offset x30, -8\n"                                                   \
  "mov x29, sp\n .cfi_def_cfa_register x29\n"                                                      \
  "mov sp, x1\n blr x2\n mov sp, x29\n"                                                            \
  "ldp x29, x30, [sp], #16\n .cfi_def_cfa sp, 0\n .cfi_restore x29\n .cfi_restore x30\n ret\n"

/* The processor insists on an aligned stack. */
#define CF_ALIGNS_STACK

/* The hint is `bti c`. */
#define CF_JUMP_THROUGH(variable)                                                                  \
  "hint #34\n adrp x16, " variable "\n ldr x16, [x16, :lo12:" variable "]\n br x16\n"

/* The modes in the high half and the flags in the low: it rounds to nearest and traps on nothing.
 */
#define CF_DEFAULT_FLOAT_STATE 0U

static inline uint64_t cf_swap_float_state(uint64_t state) {
  uint64_t modes;
  uint64_t flags;
  __asm__ volatile("mrs %0, fpcr\n mrs %1, fpsr" : "=r"(modes), "=r"(flags));
  __asm__ volatile("msr fpcr, %0\n msr fpsr, %1" : : "r"(state >> 32), "r"(state & UINT32_MAX));
  return modes << 32 | flags;
}

/* Thunks are ordinary calls here, so the compiler saves whatever a function has promised to keep.
 */
struct cf_wide_registers {
  char none;
};

static inline void cf_save_wide_registers(const struct cf_wide_registers *wide) { (void)wide; }

static inline void cf_restore_wide_registers(const struct cf_wide_registers *wide) { (void)wide; }

static inline uint64_t cf_own_l3_bytes(void) { return 0; }

enum { CF_THREAD_OFFSET_RELOCATION = R_AARCH64_TLS_TPREL };

static inline int64_t cf_thread_state_offset(void) {
  int64_t offset_bytes;
  __asm__ volatile("adrp %0, :gottprel:__cachefrag_thread\n"
                   "ldr %0, [%0, :gottprel_lo12:__cachefrag_thread]"
                   : "=r"(offset_bytes));
  return offset_bytes;
}

static inline bool cf_has_thread_pointer(void) {
  uint64_t pointer;
  __asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
  return pointer != 0;
}

static inline void cf_set_thread_pointer(void *pointer) {
  __asm__ volatile("msr tpidr_el0, %0" : : "r"(pointer) : "memory");
}

#endif

/* What cpu.h asks for, on x86-64. */
#ifndef CF_COLLECT_SYSTEM_CPU_X86_64_H
#define CF_COLLECT_SYSTEM_CPU_X86_64_H

#include <asm/prctl.h>
#include <cpuid.h>
#include <elf.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

#define CF_UNWIND_LIBRARY "libunwind-x86_64.so.8"

/* By DWARF's numbers, which are libunwind's too. The last is the return address. */
enum { CF_REGISTER_COUNT = 17, CF_STACK_POINTER = 7 };

#define CF_SWITCH_STACK                                                                            \
  "movq %rbx, 8*3(%rsi)\n movq %rbp, 8*6(%rsi)\n"                                                  \
  ".irp number,12,13,14,15\n movq %r\\number, 8*\\number(%rsi)\n .endr\n"                          \
  "leaq 8(%rsp), %rax\n movq %rax, 8*7(%rsi)\n"                                                    \
  "movq (%rsp), %rax\n movq %rax, 8*16(%rsi)\n"                                                    \
  "pushq %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n"                                  \
  "movq %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"                                                 \
  "movq %rsi, %rsp\n call *%rdx\n"                                                                 \
  "leave\n .cfi_def_cfa %rsp, 8\n .cfi_restore %rbp\n ret\n"

#define CF_JUMP_THROUGH(variable) "endbr64\n jmp *" variable "(%rip)\n"

#define CF_ALIGNS_STACK __attribute__((force_align_arg_pointer))

#define CF_HAS_CPU_CLOCK 1
#define CF_KEEPS_REGISTERS __attribute__((no_caller_saved_registers))

static inline void cf_cpu_fence(void) { __asm__ volatile("lfence" : : : "memory"); }

static inline uint64_t cf_cpu_ticks_in_order(void) {
  uint32_t low = 0;
  uint32_t high = 0;
  __asm__ volatile("lfence\n rdtsc\n lfence" : "=a"(low), "=d"(high) : : "memory");
  return (uint64_t)high << 32 | low;
}

/* Rounds to nearest and traps on nothing. */
#define CF_DEFAULT_FLOAT_STATE 0x1f80U

/* Returns the state as it was. fesetenv would bring libm into the host. */
static inline uint64_t cf_swap_float_state(uint64_t state) {
  uint32_t previous = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr((uint32_t)state);
  return previous;
}

/* What AVX and AVX-512 add. A function built without them never touches these, so a caller built
 * with them may rely on that. The runtime's own code is such a function, but memcpy is not. */
enum { CF_XSAVE_WIDE_COMPONENTS = 0xe4, CF_XSAVE_BYTES = 2688 };

struct cf_wide_registers {
  _Alignas(64) char saved[CF_XSAVE_BYTES]; /* starts as zeros */
  bool has_asked, has_xsave;               /* asking is slow in a virtual machine */
};

static inline void cf_save_wide_registers(struct cf_wide_registers *wide) {
  if (!wide->has_asked) {
    unsigned words[4];
    __cpuid(1, words[0], words[1], words[2], words[3]);
    wide->has_xsave = (words[2] & bit_OSXSAVE) != 0;
    wide->has_asked = true;
  }
  if (wide->has_xsave)
    __asm__ volatile("xsave %0" : "+m"(wide->saved) : "a"(CF_XSAVE_WIDE_COMPONENTS), "d"(0));
}

static inline void cf_restore_wide_registers(const struct cf_wide_registers *wide) {
  if (wide->has_xsave)
    __asm__ volatile("xrstor %0" : : "m"(wide->saved), "a"(CF_XSAVE_WIDE_COMPONENTS), "d"(0));
}

/* AMD gives each group of cores its own L3, and sysconf may report their sum. */
static inline uint64_t cf_own_l3_bytes(void) {
  const unsigned amd_cache_leaf = 0x8000001d;
  unsigned kind;
  unsigned shape;
  unsigned last_set;
  unsigned flags;
  if (!__get_cpuid_count(amd_cache_leaf, 3, &kind, &shape, &last_set, &flags) ||
      (kind >> 5 & 7) != 3)
    return 0;
  uint64_t ways = (shape >> 22) + 1;
  uint64_t partitions = (shape >> 12 & 0x3ff) + 1;
  uint64_t line_bytes = (shape & 0xfff) + 1;
  return ways * partitions * line_bytes * (last_set + UINT64_C(1));
}

enum { CF_THREAD_OFFSET_RELOCATION = R_X86_64_TPOFF64 };

static inline int64_t cf_thread_state_offset(void) {
  int64_t offset_bytes;
  __asm__ volatile("movq __cachefrag_thread@gottpoff(%%rip), %0" : "=r"(offset_bytes));
  return offset_bytes;
}

static inline void cf_arch_prctl(long request, void *argument) {
  long number = SYS_arch_prctl;
  __asm__ volatile("syscall" : "+a"(number) : "D"(request), "S"(argument) : "rcx", "r11", "memory");
}

/* True unless the kernel says otherwise. */
static inline bool cf_has_thread_pointer(void) {
  uint64_t pointer = 1;
  cf_arch_prctl(ARCH_GET_FS, &pointer);
  return pointer != 0;
}

/* Code finds the pointer by reading the word that it points at. */
static inline void cf_set_thread_pointer(void *pointer) {
  *(void **)pointer = pointer;
  cf_arch_prctl(ARCH_SET_FS, pointer);
}

#endif

/* A program may have its own clock_gettime, mmap or strlen, as a mock or with a lock inside, or a
 * variable called `pipe`. The linker would bind the runtime's calls to those. So the build sends
 * each of its calls of the C library through a table (cmake/LinkRuntime.cmake), and at start-up the
 * table is filled from the library itself. Code just calls the usual names. */
#ifndef CF_COLLECT_LOADER_LIBC_CALLS_H
#define CF_COLLECT_LOADER_LIBC_CALLS_H

#include "collect/system/cpu.h"

struct cf_libc_call {
  uintptr_t target; /* at first, what the linker chose */
  const char *name; /* null after the last */
};

extern __attribute__((visibility("hidden"))) struct cf_libc_call cf_libc_calls[];

/* Defines that table for the names, which commas separate, and a function cf_libc_NAME for each. */
/* clang-format off */
#define CF_DEFINE_LIBC_CALLS(names)                                                                \
  __asm__(".pushsection .data\n .balign 8\n"                                                       \
          ".globl cf_libc_calls\n .hidden cf_libc_calls\n cf_libc_calls:\n"                        \
          ".irp name," names "\n"                                                                  \
          "  .Ltarget_\\name: .quad \\name, .Lname_\\name\n"                                       \
          "  .pushsection .rodata\n .Lname_\\name: .asciz \"\\name\"\n .popsection\n"              \
          "  .pushsection .text\n .balign 16\n"                                                    \
          "  .globl cf_libc_\\name\n .hidden cf_libc_\\name\n .type cf_libc_\\name, %function\n"   \
          "  cf_libc_\\name:\n .cfi_startproc\n"                                                   \
             CF_JUMP_THROUGH(".Ltarget_\\name")                                                    \
          "  .cfi_endproc\n .popsection\n"                                                         \
          ".endr\n"                                                                                \
          ".quad 0, 0\n .popsection")
/* clang-format on */

/* Fills the table. In a static program the host's functions have replaced the library's, so there
 * it can only read the clock in another way. */
void cf_bind_libc_calls(void);

#endif

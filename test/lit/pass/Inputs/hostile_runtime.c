/* Takes the place of two of the shared runtime's functions, and passes their calls on. It
 * overwrites every register that a callee may, and insists that the stack is aligned and unwinds as
 * far as main. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "unwinds.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the runtime's names. */
long attach_count, sample_count;

static void misbehave(void) {
  if (!unwinds_to_main() || (uintptr_t)__builtin_frame_address(0) % 16 != 0)
    abort();
  if (__builtin_cpu_supports("avx"))
    __asm__ volatile("vzeroall");
  __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
                   "pcmpeqd %%xmm\\n, %%xmm\\n\n"
                   ".endr\n"
                   ".irp name,rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11\n"
                   "movq $-1, %%\\name\n"
                   ".endr" ::
                       : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11");
}

void *__cachefrag_attach(void *unit) {
  void *(*attach)(void *) = dlsym(RTLD_NEXT, __func__);
  attach_count++;
  void *counters = attach(unit);
  misbehave();
  return counters;
}

void __cachefrag_sample(void *unit, uint32_t site) {
  void (*sample)(void *, uint32_t) = dlsym(RTLD_NEXT, __func__);
  sample_count++;
  sample(unit, site);
  misbehave();
}
/* NOLINTEND(bugprone-reserved-identifier) */

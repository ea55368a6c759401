/* All that the collector knows about the processor. Each one's file defines:
 *
 *   CF_UNWIND_LIBRARY       the build of libunwind for it. Where stacks have frame records instead,
 *                           CF_FRAME_POINTER and cf_without_signature.
 *   CF_REGISTER_COUNT       how many registers unwinding needs, and which is CF_STACK_POINTER
 *   CF_SWITCH_STACK         the body of cf_call_on_stack (spare_stack.h)
 *   CF_ALIGNS_STACK         lets a function be called from code built with -mstack-alignment
 *   CF_JUMP_THROUGH         a function's body that goes on at the address in a variable
 *   CF_DEFAULT_FLOAT_STATE  and cf_swap_float_state: the floating-point modes and flags
 *   cf_wide_registers       with its save and restore: what no thunk saves of the vector registers
 *   cf_thread_state_offset  from the thread pointer, as CF_THREAD_OFFSET_RELOCATION gives it
 *   cf_has_thread_pointer   and cf_set_thread_pointer, which call nothing
 *   cf_own_l3_bytes         the L3 cache that one core can use, or 0 where sysconf knows as well
 *   CF_HAS_CPU_CLOCK        and the three other names below, if it has a clock that can time a load
 */
#ifndef CF_COLLECT_SYSTEM_CPU_H
#define CF_COLLECT_SYSTEM_CPU_H

#if defined(__x86_64__)
#include "collect/system/cpu_x86_64.h"
#elif defined(__aarch64__)
#include "collect/system/cpu_aarch64.h"
#else
#error "Add a file for this processor."
#endif

#ifndef CF_HAS_CPU_CLOCK
#define CF_HAS_CPU_CLOCK 0
/* Has a function keep every integer register. */
#define CF_KEEPS_REGISTERS
/* Lets no later instruction start before the earlier ones are done. */
static inline void cf_cpu_fence(void) {}
/* The clock, read between two such fences. */
static inline uint64_t cf_cpu_ticks_in_order(void) { return 0; }
#endif

#endif

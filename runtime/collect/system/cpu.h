/* All that the collector knows about the processor. Each one's file defines:
 *
 *   CF_UNWIND_LIBRARY       the build of libunwind that can unwind from copies of a stack
 *   CF_REGISTER_COUNT       and cf_copy_registers: a saved context, by libunwind's numbers
 *   CF_DEFAULT_FLOAT_STATE  and cf_swap_float_state: the floating-point modes and flags
 */
#ifndef CF_COLLECT_SYSTEM_CPU_H
#define CF_COLLECT_SYSTEM_CPU_H

#if defined(__x86_64__)
#include "collect/system/cpu_x86_64.h"
#else
#error "Add a file for this processor."
#endif

#endif

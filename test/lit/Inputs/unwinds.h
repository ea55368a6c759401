/* Tells whether the unwind tables lead from the caller to main. */
#ifndef CF_TEST_UNWINDS_H
#define CF_TEST_UNWINDS_H

#include <stdint.h>
#include <unwind.h>

int main(void);

/* Neither is instrumented, since they run in the middle of the runtime's work. */
__attribute__((disable_sanitizer_instrumentation)) static inline _Unwind_Reason_Code
note_main(struct _Unwind_Context *frame, void *has_main) {
  *(int *)has_main |= _Unwind_GetRegionStart(frame) == (uintptr_t)main;
  return _URC_NO_REASON;
}

__attribute__((disable_sanitizer_instrumentation)) static inline int unwinds_to_main(void) {
  int has_main = 0;
  _Unwind_Backtrace(note_main, &has_main);
  return has_main;
}

#endif

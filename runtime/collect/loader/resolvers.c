/* In a static program, an ifunc resolver may call instrumented code of another unit while there is
 * no thread pointer. That code gets storage for the moment, all zeros. With that, and a unit that
 * is not registered yet, it counts in its spare counters. The C library then sets its own pointer.
 */
#include "cachefrag_abi.h"
#include "collect/system/cpu.h"
#include "collect/system/lock.h"

/* Far more than the runtime's other thread-local variables take, on either side of the state. */
enum { MARGIN_BYTES = 4096 };

/* The guard of a stack protector lies in the storage that is missing. */
__attribute__((no_stack_protector)) CF_EXPORT void __cachefrag_before_resolver_call(void) {
  if (cf_fork_page || cf_has_thread_pointer())
    return;
  int64_t offset_bytes = cf_thread_state_offset();
  size_t reach_bytes = (size_t)(offset_bytes < 0 ? -offset_bytes : offset_bytes) + MARGIN_BYTES;
  reach_bytes -= reach_bytes % CF_LINE_PAIR_BYTES;
  char *storage = cf_map_memory(2 * reach_bytes);
  if (storage)
    cf_set_thread_pointer(storage + reach_bytes);
}

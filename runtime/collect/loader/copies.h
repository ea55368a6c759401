/* Each library built with -static-libsan holds a copy of the runtime. Usually the loader binds all
 * of them to one, but not if a library hides its symbols or is opened by a plain program. So every
 * copy carries an ELF note, the first one in the process leads, and the others pass their calls on.
 */
#ifndef CF_COLLECT_LOADER_COPIES_H
#define CF_COLLECT_LOADER_COPIES_H

#include "cachefrag_heap.h"

#include <stddef.h>

/* It grows only at its end. */
struct cf_entry_points {
  size_t size_bytes;
  int64_t (*thread_state_offset)(void);
  void (*register_unit)(struct cf_unit_handle *unit);
  uint64_t *(*attach)(struct cf_unit_handle *unit);
  void (*sample)(struct cf_unit_handle *unit, uint32_t function_site);
  void (*after_raw_fork)(void);
  int (*after_mlockall)(int result, int flags);
  void (*report)(void);
  void (*reset)(void);
  void (*pause)(void);
  void (*resume)(void);
  void (*allocated)(const void *address, uint64_t size_bytes, const struct cf_abi_allocation *site,
                    struct cf_heap_handle *heap);
  void (*freeing)(const void *address);
  const uint8_t *filter;
  void (*before_system_call)(long number, long argument);
};

/* The leader's, or null if this copy leads or has not looked yet. */
extern __attribute__((visibility("hidden"))) const struct cf_entry_points *cf_leader;

/* Sets cf_leader. Call it once. */
void cf_find_leader(void);

/* Has the module that holds the address use the leader's thread state instead of this copy's. If
 * that fails, its code calls in each time that it counts, and is not sampled. */
void cf_share_thread_state(const void *address);

#endif

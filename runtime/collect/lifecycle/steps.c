/* Unpacks a unit's steps (cachefrag_timing.h), which most units of a large program never need. Any
 * copy of the runtime can do that, so the one that leads may be too old to know of it. */
#include "cachefrag_timing.h"
#include "collect/count/units.h"
#include "collect/system/host_state.h"
#include "collect/system/spare_stack.h"
#include "support/inflate.h"

/* It needs no lock, since threads that do it at once write the same bytes. */
static void unpack(void *argument, const uint64_t *registers) {
  (void)registers;
  struct cf_unit_handle *unit = argument;
  const struct cf_packed_tables *tables = unit->tables;
  const int32_t *size_bytes = (const int32_t *)(tables + 1) + tables->part_count;
  int16_t *steps = (int16_t *)(unit->spare_counters + tables->counter_count);
  struct cf_host_state host;
  if (!cf_enter_runtime(&host))
    return;
  cf_inflate((char *)steps, (int)(tables->site_count * sizeof *steps),
             (const char *)(size_bytes + 1), *size_bytes - CF_INFLATE_SLACK_BYTES);
  __atomic_store_n(&unit->steps, steps, __ATOMIC_RELEASE);
  cf_leave_runtime(&host);
}

CF_EXPORT void __cachefrag_unpack_steps(struct cf_unit_handle *unit) {
  if (cf_unit_is_registered(unit) && !cf_in_runtime)
    cf_run_on_spare_stack(unpack, unit);
}

/* In a large program, slots that hold both structs and plain bytes join much of the code into one
 * area: lists, hash tables and the allocator lead to nearly everything. To follow each struct
 * through all of it would take minutes, and find the same nodes each time.
 *
 * So the first trace that crosses such an area leaves a record of it. A later trace that has
 * already spread widely stops where it meets the area, and is taken to reach all of the area. */
#ifndef CF_PINS_FLOW_WIDE_AREA_H
#define CF_PINS_FLOW_WIDE_AREA_H

#include "pins/flow/trace.h"

struct cf_area_use {
  struct cf_use *use;
  struct cf_trace_state state;
};

/* All zeros is an empty one. It holds only steps whose trust is CF_TRUST_MIXED. */
struct cf_wide_area {
  struct cf_map followed;   /* the steps from which all ways were followed */
  struct cf_map listed;     /* the steps whose uses are listed */
  struct cf_area_use *uses; /* those that could give some struct a pin */
  uint32_t use_count;
  const struct cf_use *entered_from; /* by the running group, or null */
};

/* Whether the running trace can stop before this step, since the area has all that follows. */
bool cf_wide_area_enter(struct cf_wide_area *area, const struct cf_tracer *tracer,
                        struct cf_trace_step step);

/* Adds the running group's steps, if they are very many. No trace of it may have been cut short. */
void cf_wide_area_extend(struct cf_wide_area *area, const struct cf_tracer *tracer);

#endif

/* A struct's visits as they would be on a shifted heap. malloc aligns to 16 bytes, so one more
 * allocation at the start of a run can move every object within its line. Members at 40 and 48
 * straddle a border in an object that starts 16 bytes into a line, and nowhere else. An order
 * should not be chosen for such an accident, unless the program aligns its objects. */
#ifndef CF_ANALYSIS_SEARCH_HEAP_SHIFTS_H
#define CF_ANALYSIS_SEARCH_HEAP_SHIFTS_H

#include "analysis/visits/visits.h"

/* The shifts that another heap could give a struct's objects: 1 to count - 1 times step_bytes. */
struct cf_heap_shifts {
  uint32_t line_bytes, step_bytes;
  uint32_t count;    /* 1 where the objects start all over the line already, or cannot shift */
  bool are_unlikely; /* the program seems to align the objects itself */
};

struct cf_heap_shifts cf_find_heap_shifts(const struct cf_visits *visits, uint32_t line_bytes);

/* The visits with every object shifted by that many steps. */
struct cf_visits cf_shift_visits(struct cf_arena *arena, const struct cf_visits *visits,
                                 const struct cf_heap_shifts *shifts, uint32_t steps);

/* The visits under every shift, weighted by how likely it is. The total weight stays the same. */
struct cf_visits cf_mix_shifts(struct cf_arena *arena, const struct cf_visits *visits,
                               const struct cf_heap_shifts *shifts);

#endif

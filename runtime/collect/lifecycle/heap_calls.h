/* The way into the census of the heap. cachefrag_heap.h declares the calls of instrumented code.
 * These two are for the other entry points, and must be called without the lock. */
#ifndef CF_COLLECT_LIFECYCLE_HEAP_CALLS_H
#define CF_COLLECT_LIFECYCLE_HEAP_CALLS_H

#include "cachefrag_heap.h"

/* Starts the census if this unit would report to it, so that a profile tells a program that
 * allocates nothing from one that was not watched. */
void cf_start_census_for(const struct cf_unit_handle *unit);

/* What is alive stays so, and becomes the peak. */
void cf_reset_census(void);

#endif

/* Exact counts. Instrumented code adds to plain counters, with no lock and no atomic instruction,
 * because each thread has a block of counters to itself. This folder numbers the counters of each
 * unit that is loaded, and gives each thread its block, which is a chunk of the profile.
 *
 *                      unit A   unit B
 *   thread 0's block   5  0  2 | 0  0      Counter 0 of unit A stands at 5 + 1. Unit B starts at
 *   thread 1's block   1  0  0 | 9  4      counter 3 in every block.
 *
 * A thread that is attached finds its block through __cachefrag_thread. One that is not calls
 * __cachefrag_attach, which ends here. Detaching a thread is how the runtime gets it to call in. */
#ifndef CF_COLLECT_COUNT_H
#define CF_COLLECT_COUNT_H

#include "cachefrag_abi.h"

/* The calling thread's counters for the unit, or null if finding them needs the lock. */
uint64_t *cf_count_find(const struct cf_unit_handle *unit);

/* The same with the lock, for a registered unit and thread. Null when memory has run out. */
uint64_t *cf_count_reserve(const struct cf_unit_handle *unit);

#endif

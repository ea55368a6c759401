/* The census of the heap. In go the allocations and frees that instrumented code reports
 * (cachefrag_heap.h); out come the chunks of profile/census_format.h.
 *
 *   ranges.h         the followed blocks, and the followed allocations of objects, by address
 *   tallies.h        their sums by site and by struct, and the peaks
 *   large_blocks.h   where and when the large blocks lay
 *   heap.c           what starts and ends each of them, and how many are followed
 *
 * With points 10,000 bytes apart, one 40-byte node in 250 covers one. It is followed, and counts as
 * 250 nodes until its block is freed, or something else is allocated over it. That is how the
 * objects of an arena end, whose frees cannot be seen.
 *
 * The census has a lock of its own, since blocking signals for the main one would cost more than
 * all the rest. So a thread can be stopped or diverted while it holds that lock. Nobody waits long
 * for it: the call is lost instead, and the profile says how many were. */
#ifndef CF_COLLECT_HEAP_H
#define CF_COLLECT_HEAP_H

#include "collect/heap/tallies.h"

#include <stdbool.h>

/* What units may take for the density of sample points; 0 where the options turn the census off. */
uint64_t cf_heap_point_density(void);

/* Takes the census's lock, which comes before the main one. False if that cannot be, and before the
 * process has a profile. Safe in a signal handler. The caller has to keep errno. */
bool cf_heap_lock(void);
void cf_heap_unlock(void);

/* All below needs the census's lock. A forked child starts with no census. */
bool cf_heap_is_started(void);

/* Needs the main lock too. False when memory has run out. */
bool cf_heap_start(void);

/* Follows an allocation, if it covers a point. */
void cf_heap_note_allocation(struct cf_site_tally *site, uint64_t address, uint64_t size_bytes);

/* Ends the block that starts at the address, if it is followed, and the objects in it. */
void cf_heap_note_free(uint64_t address);

#endif

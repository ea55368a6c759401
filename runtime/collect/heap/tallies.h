/* The census as the profile holds it (profile/census_format.h): what is alive, and what was at each
 * peak, for the whole heap, each struct and each allocation site. Calls need the census's lock. */
#ifndef CF_COLLECT_HEAP_TALLIES_H
#define CF_COLLECT_HEAP_TALLIES_H

#include "profile/format.h"

struct cf_site_tally {
  struct cf_site_tally *next_in_bucket;
  uint64_t key;
  uint32_t number;         /* among the site chunks */
  uint64_t followed_count; /* of its allocations, ever */
  struct cf_heap_site_chunk *site;
  struct cf_struct_tally *record; /* null for blocks of no known struct */
};

/* Starts with no tallies, and returns the whole heap's chunk or null. Needs the main lock too. */
struct cf_heap_chunk *cf_tallies_start(void);

/* Null until cf_tallies_add_site. Sites outlive dlclose, so they are known by what they hold. */
struct cf_site_tally *cf_tallies_find_site(uint64_t tables_hash,
                                           const struct cf_abi_allocation *site);

/* Null when memory has run out. Needs the main lock too. */
struct cf_site_tally *cf_tallies_add_site(uint64_t tables_hash,
                                          const struct cf_abi_allocation *site);

/* Adds the amounts to what the site and its struct have alive; a sign of -1 takes them off. */
void cf_tally_change(const struct cf_site_tally *tally, const struct cf_heap_amounts *amounts,
                     int sign);

/* After an allocation at this site: renews the peaks that its struct and the heap are at. */
void cf_tally_note_peaks(const struct cf_site_tally *tally);

/* After an allocation: now and then, renews what the heap would take if a struct shared no memory
 * with other data. `small_bytes` is what all small blocks take. Both are in parts of a byte. */
void cf_tally_note_growth(uint64_t bytes, uint64_t small_bytes);

/* Makes the present amounts the peaks. */
void cf_tallies_reset_peaks(void);

#endif

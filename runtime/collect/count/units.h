/* The translation units that the process has loaded, and their places among its counters and sites.
 * Every call needs the lock. */
#ifndef CF_COLLECT_COUNT_UNITS_H
#define CF_COLLECT_COUNT_UNITS_H

#include "cachefrag_abi.h"

#include <stdbool.h>
#include <stddef.h>

static inline bool cf_unit_has_known_abi(const struct cf_unit_handle *unit) {
  return unit->abi_version == CF_ABI_VERSION || unit->abi_version == 1;
}

/* Needs no lock. Once it is true, the handle's first_site is valid. */
static inline bool cf_unit_is_registered(const struct cf_unit_handle *unit) {
  return cf_unit_has_known_abi(unit) &&
         __atomic_load_n(&unit->counters_offset_bytes, __ATOMIC_ACQUIRE) >= 0;
}

/* Needs no lock. The unit's ABI must be known. */
uint32_t cf_unit_site_count(const struct cf_unit_handle *handle);

/* Registers the unit unless it is already. False for another ABI, or when memory has run out. */
bool cf_unit_register(struct cf_unit_handle *handle);

/* How many counters all units have together. */
size_t cf_units_counter_count(void);

/* In a forked child: describes the inherited units in its own profile. */
void cf_units_after_fork(void);

#endif

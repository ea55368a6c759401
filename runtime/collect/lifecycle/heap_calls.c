#include "collect/lifecycle/heap_calls.h"

#include "collect/count/units.h"
#include "collect/heap/heap.h"
#include "collect/lifecycle/lifecycle.h"
#include "collect/loader/copies.h"

#include <errno.h>

/* With the census's lock. */
static bool start_unless_started(void) {
  struct cf_host_state host;
  if (cf_heap_is_started())
    return true;
  if (!cf_enter_and_lock(&host))
    return false;
  bool is_started = cf_heap_start();
  cf_unlock_and_leave(&host);
  return is_started;
}

/* With the census's lock. Null when memory has run out. */
static struct cf_site_tally *find_or_add_site(struct cf_unit_handle *unit,
                                              const struct cf_abi_allocation *site) {
  struct cf_site_tally *tally = cf_tallies_find_site(unit->tables->hash, site);
  struct cf_host_state host;
  if (!tally && cf_enter_and_lock(&host)) {
    tally = cf_unit_register(unit) ? cf_tallies_add_site(unit->tables->hash, site) : NULL;
    cf_unlock_and_leave(&host);
  }
  return tally;
}

/* Out of line, so that a call that has nothing to note needs no frame. */
__attribute__((noinline)) static void note_allocation(uint64_t address, uint64_t size_bytes,
                                                      const struct cf_abi_allocation *site,
                                                      struct cf_unit_handle *unit) {
  if (!cf_process_is_started() || !cf_unit_has_known_abi(unit))
    return;
  int error_number = errno;
  if (cf_heap_lock()) {
    struct cf_site_tally *tally = start_unless_started() ? find_or_add_site(unit, site) : NULL;
    if (tally)
      cf_heap_note_allocation(tally, address, size_bytes);
    cf_heap_unlock();
  }
  errno = error_number;
}

CF_EXPORT void __cachefrag_allocated(const void *address, uint64_t size_bytes,
                                     const struct cf_abi_allocation *site,
                                     struct cf_heap_handle *heap) {
  if (cf_leader) {
    cf_leader->allocated(address, size_bytes, site, heap);
    return;
  }
  uint64_t density = cf_heap_point_density();
  if (__atomic_load_n(&heap->point_density, __ATOMIC_RELAXED) != density)
    __atomic_store_n(&heap->point_density, density, __ATOMIC_RELAXED);
  if (address && CF_COVERS_POINT((uintptr_t)address, size_bytes, density))
    note_allocation((uintptr_t)address, size_bytes, site, heap->unit);
}

CF_EXPORT void __cachefrag_freeing(const void *address) {
  if (cf_leader && cf_leader->filter[CF_FILTER_SLOT((uintptr_t)address)])
    cf_leader->freeing(address);
  if (cf_leader || !address)
    return;
  int error_number = errno;
  if (cf_heap_lock()) {
    if (cf_heap_is_started())
      cf_heap_note_free((uintptr_t)address);
    cf_heap_unlock();
  }
  errno = error_number;
}

void cf_start_census_for(const struct cf_unit_handle *unit) {
  bool is_sampled =
      cf_unit_has_known_abi(unit) && unit->abi_version > 1 && cf_unit_site_count(unit);
  int error_number = errno;
  if (is_sampled && cf_heap_point_density() && cf_heap_lock()) {
    start_unless_started();
    cf_heap_unlock();
  }
  errno = error_number;
}

void cf_reset_census(void) {
  int error_number = errno;
  if (cf_heap_lock()) {
    if (cf_heap_is_started())
      cf_tallies_reset_peaks();
    cf_heap_unlock();
  }
  errno = error_number;
}

/* Builds a profile's census of the heap from those that its processes saved. */
#ifndef CF_PROFILE_READ_CENSUS_BUILDER_H
#define CF_PROFILE_READ_CENSUS_BUILDER_H

#include "profile/census.h"
#include "profile/read/process_reader.h"

struct cf_census_builder {
  struct cf_arena *arena;   /* the profile's */
  struct cf_arena *scratch; /* lasts until the census is finished */
  struct cf_census *largest_heap;
  struct cf_struct_peaks *structs; /* one for each struct id, described by a unit or not */
  uint32_t struct_count;
  struct cf_map structs_by_id;
  uint32_t current_process, largest_process; /* indices of the profile's */
  struct cf_large_block *large_blocks;
  struct cf_allocation_site *large_sites;
  uint32_t large_block_count, large_site_count;
  struct cf_map large_sites_by_line;
};

/* False if a site names what its unit's tables do not hold. */
bool cf_census_add_process(struct cf_census_builder *builder, struct cf_process_reader *reader,
                           const struct cf_saved_process *process, uint32_t process_index);

/* Whether the process has the highest peak so far, of the heap or of some struct. */
bool cf_census_has_peak_of(const struct cf_census_builder *builder, uint32_t process_index);

/* Once every struct is described: gives the profile and its structs their census. */
void cf_census_finish(const struct cf_census_builder *builder, struct cf_profile *profile);

#endif

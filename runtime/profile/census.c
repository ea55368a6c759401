#include "profile/census.h"

#include "support/numbers.h"

enum cf_allocator cf_profile_allocator(const struct cf_profile *profile) {
  return profile->census ? profile->census->allocator : CF_ALLOCATOR_GLIBC;
}

uint64_t cf_allocation_bytes(const struct cf_profile *profile, uint64_t requested_bytes) {
  return cf_block_bytes(cf_profile_allocator(profile), requested_bytes);
}

uint64_t cf_site_stride(const struct cf_profile *profile, const struct cf_struct *record,
                        const struct cf_allocation_site *site, uint64_t size_bytes) {
  if (site->is_array)
    return size_bytes;
  uint64_t each_bytes =
      cf_whole_number((double)site->use.requested_bytes / (double)CF_MAX(site->use.objects, 1));
  uint64_t added_bytes = each_bytes - CF_MIN(each_bytes, record->size_bytes);
  if (site->kind == CF_ALLOCATED_BY_ARENA)
    return size_bytes + added_bytes;
  return cf_allocation_bytes(profile, size_bytes + added_bytes);
}

uint64_t cf_peak_bytes_at_size(const struct cf_profile *profile, const struct cf_struct *record,
                               uint64_t size_bytes) {
  const struct cf_struct_census *census = record->census;
  if (!census)
    return 0;
  double bytes = (double)census->peak.bytes;
  for (uint32_t i = 0; i < census->site_count; i++) {
    const struct cf_allocation_site *site = &census->sites[i];
    bytes += (double)site->use.objects *
             ((double)cf_site_stride(profile, record, site, size_bytes) -
              (double)cf_site_stride(profile, record, site, record->size_bytes));
  }
  return cf_whole_number(bytes);
}

const char *cf_allocation_kind_name(enum cf_allocation_kind kind) {
  static const char *const names[] = {[CF_ALLOCATED_BY_MALLOC] = "malloc",
                                      [CF_ALLOCATED_BY_NEW] = "new",
                                      [CF_ALLOCATED_BY_CONTAINER] = "container",
                                      [CF_ALLOCATED_BY_WRAPPER] = "wrapper",
                                      [CF_ALLOCATED_BY_ARENA] = "arena"};
  return names[kind];
}

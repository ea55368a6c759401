#include "profile/profile.h"

#include "profile/burst_codec.h"
#include "support/bisect.h"
#include "support/numbers.h"

static bool starts_by(const void *range, const void *own_site) {
  return ((const struct cf_site_range *)range)->first_own_site <= *(const uint32_t *)own_site;
}

/* The last range that starts at or before the site; an empty one if there is none. */
static struct cf_site_range find_range(const struct cf_process *process, uint32_t own_site) {
  uint32_t end = cf_count_before(process->site_ranges, process->site_range_count,
                                 sizeof *process->site_ranges, starts_by, &own_site);
  return end ? process->site_ranges[end - 1] : (struct cf_site_range){0};
}

static uint32_t site_in_range(struct cf_site_range range, uint32_t own_site) {
  uint32_t index = own_site - range.first_own_site;
  return index < range.count ? range.first_site + index : CF_NONE;
}

uint32_t cf_process_site(const struct cf_process *process, uint32_t own_site) {
  return site_in_range(find_range(process, own_site), own_site);
}

uint32_t cf_burst_events(const struct cf_profile *profile, const struct cf_burst *burst,
                         struct cf_event *events) {
  return cf_burst_timed_events(profile, burst, events, NULL);
}

uint32_t cf_burst_timed_events(const struct cf_profile *profile, const struct cf_burst *burst,
                               struct cf_event *events, uint32_t *timings) {
  uint32_t decoded_count = cf_burst_decode(burst->encoded, burst->header.encoded_bytes, events,
                                           burst->header.event_count);
  const struct cf_site *sites = profile->sites;
  struct cf_site_range range = {0}; /* most events are in the unit of the one before */
  uint32_t count = 0;
  for (uint32_t i = 0; i < decoded_count; i++) {
    struct cf_event event = events[i];
    if (site_in_range(range, event.site) == CF_NONE)
      range = find_range(&profile->processes[burst->process], event.site);
    event.site = site_in_range(range, event.site);
    if (event.site == CF_NONE || sites[event.site].kind >= CF_SITE_KIND_COUNT)
      continue;
    if (timings)
      timings[count] = sites[event.site].size_bytes ? event.size_bytes : 0;
    if (sites[event.site].size_bytes)
      event.size_bytes = sites[event.site].size_bytes;
    events[count++] = event;
  }
  return count;
}

uint32_t cf_process_precision(const struct cf_process *process) {
  return CF_MIN(CF_MAX(process->header.precision, 1), CF_MAX_PRECISION);
}

uint32_t cf_incomplete_process_count(const struct cf_profile *profile) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < profile->process_count; i++)
    count += !!(profile->processes[i].header.flags & CF_PROCESS_INCOMPLETE);
  return count;
}

uint32_t cf_profile_find_struct(const struct cf_profile *profile, uint64_t id) {
  _Static_assert(CF_MAP_ABSENT == CF_NONE, "an absent key is no index");
  return cf_map_find(&profile->structs_by_id, id);
}

static bool is_of_earlier_member(const void *field, const void *member) {
  return ((const struct cf_field *)field)->member < *(const uint32_t *)member;
}

uint32_t cf_first_field_of(const struct cf_struct *record, uint32_t member) {
  return cf_count_before(record->fields, record->field_count, sizeof *record->fields,
                         is_of_earlier_member, &member);
}

uint64_t cf_field_count(const struct cf_field *field) {
  uint64_t count = 0;
  for (int kind = 0; kind < CF_USE_KIND_COUNT; kind++)
    count = cf_add_saturating(count, field->counts[kind]);
  return count;
}

uint64_t cf_struct_count(const struct cf_struct *record) {
  uint64_t count = cf_add_saturating(record->whole_loads, record->whole_stores);
  for (uint32_t i = 0; i < record->field_count; i++)
    count = cf_add_saturating(count, cf_field_count(&record->fields[i]));
  return count;
}

#include "profile/profile.h"

#include "profile/burst_codec.h"
#include "support/numbers.h"

uint32_t cf_process_site(const struct cf_process *process, uint32_t own_site) {
  return own_site < process->site_map_count ? process->site_map[own_site] : CF_NONE;
}

uint32_t cf_burst_events(const struct cf_profile *profile, const struct cf_burst *burst,
                         struct cf_event *events) {
  const struct cf_process process = profile->processes[burst->process];
  uint32_t decoded_count = cf_burst_decode(burst->encoded, burst->header.encoded_bytes, events,
                                           burst->header.event_count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < decoded_count; i++) {
    struct cf_event event = events[i];
    event.site = cf_process_site(&process, event.site);
    if (event.site == CF_NONE)
      continue;
    if (profile->sites[event.site].size_bytes)
      event.size_bytes = profile->sites[event.site].size_bytes;
    events[count++] = event;
  }
  return count;
}

uint32_t cf_profile_find_struct(const struct cf_profile *profile, uint64_t id) {
  _Static_assert(CF_MAP_ABSENT == CF_NONE, "an absent key is no index");
  return cf_map_find(&profile->structs_by_id, id);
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

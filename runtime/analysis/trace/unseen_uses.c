#include "analysis/trace/unseen_uses.h"

#include "analysis/layout/nesting.h"
#include "analysis/trace/thresholds.h"
#include "support/bisect.h"
#include "support/numbers.h"

/* Bounds the time that a damaged profile can take. */
enum { MAX_ARGUMENTS = 64 };

/* A callee that is reached through a pointer was traced if it left events before its return. */
static bool is_callee_unseen(const struct cf_site *sites, const struct cf_event *event,
                             const struct cf_event *end) {
  if (!(sites[event->site].flags & CF_SITE_INDIRECT))
    return !(sites[event->site].flags & CF_SITE_TRACED_CALLEE);
  for (uint32_t i = 1; i <= MAX_ARGUMENTS && event + i < end; i++) {
    unsigned kind = sites[event[i].site].kind;
    if (kind != CF_SITE_ARGUMENT || event[i].site != event->site + i)
      return kind == CF_SITE_RETURN;
  }
  return false;
}

static bool starts_by(const void *member, const void *offset_bytes) {
  return ((const struct cf_member *)member)->offset_bits / 8 <= *(const uint64_t *)offset_bytes;
}

/* The last member that starts at or before the offset and takes room, or null. */
static const struct cf_member *member_at(const struct cf_struct *record, uint64_t offset_bytes) {
  uint32_t count = cf_count_before(record->members, record->member_count, sizeof *record->members,
                                   starts_by, &offset_bytes);
  while (count && (record->members[count - 1].flags & CF_MEMBER_EMPTY))
    count--;
  return count ? &record->members[count - 1] : NULL;
}

/* An address means the outermost member that starts there. The object's own address, or that of a
 * base class, cannot be told from that of its first member, and is taken for the latter. */
static uint64_t bytes_used_at(const struct cf_profile *profile, const struct cf_struct *record,
                              uint64_t offset_bytes) {
  for (int depth = 0; depth < CF_MAX_NESTING_DEPTH; depth++) {
    const struct cf_member *member = member_at(record, offset_bytes);
    if (!member || member->offset_bits / 8 > offset_bytes)
      return 0;
    if (member->flags & CF_MEMBER_FLEXIBLE)
      return MAX_UNSEEN_ARRAY_BYTES;
    offset_bytes -= member->offset_bits / 8;
    if (offset_bytes >= member->size_bits / 8)
      return 0;
    uint32_t inner = member->type_id ? cf_profile_find_struct(profile, member->type_id) : CF_NONE;
    if (inner == CF_NONE || profile->structs[inner].size_bytes == 0)
      return CF_MIN(member->size_bits / 8 - offset_bytes,
                    (member->flags & CF_MEMBER_ARRAY) && !member->type_id ? MAX_UNSEEN_ARRAY_BYTES
                                                                          : MAX_UNSEEN_VALUE_BYTES);
    record = &profile->structs[inner];
    offset_bytes %= record->size_bytes;
    if (offset_bytes == 0 && !(member->flags & CF_MEMBER_BASE))
      return CF_MIN(record->size_bytes, MAX_UNSEEN_VALUE_BYTES);
  }
  return 0;
}

uint32_t cf_unseen_use_bytes(const struct cf_profile *profile, const struct cf_objects *objects,
                             const struct cf_event *event, const struct cf_event *end) {
  struct cf_object object;
  if (!is_callee_unseen(profile->sites, event, end) || !event->address)
    return 0;
  if (!cf_objects_find(objects, event->address, &object)) {
    /* A flexible array starts just past its object. Of other memory only the first byte is sure. */
    uint64_t tail_bytes = cf_objects_find(objects, event->address - 1, &object)
                              ? bytes_used_at(profile, &profile->structs[object.struct_index],
                                              event->address - object.address)
                              : 0;
    return (uint32_t)CF_MAX(tail_bytes, 1);
  }
  return (uint32_t)bytes_used_at(profile, &profile->structs[object.struct_index],
                                 event->address - object.address);
}

uint32_t cf_library_lines(const struct cf_profile *profile, const struct cf_event *events,
                          uint32_t event_count) {
  /* Functions are told apart by a hash of their names. One that is called once holds nothing. */
  enum { SLOTS = 1024, HASHED_BYTES = 256 };
  struct {
    uint32_t first_site; /* plus 1 */
    bool is_counted;
  } slots[SLOTS] = {0};
  uint32_t function_count = 0;
  for (uint32_t i = 0; i < event_count; i++) {
    const struct cf_site *site = &profile->sites[events[i].site];
    if ((site->kind != CF_SITE_ARGUMENT && site->kind != CF_SITE_FREE) ||
        site->flags & (CF_SITE_TRACED_CALLEE | CF_SITE_INDIRECT))
      continue;
    uint32_t slot = cf_hash_text_prefix(site->variable, HASHED_BYTES) % SLOTS;
    if (!slots[slot].first_site) {
      slots[slot].first_site = events[i].site + 1;
    } else if (slots[slot].first_site == events[i].site + 1 && !slots[slot].is_counted) {
      slots[slot].is_counted = true;
      function_count++;
    }
  }
  return function_count * LINES_PER_LIBRARY_FUNCTION;
}

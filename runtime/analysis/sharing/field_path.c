#include "analysis/sharing/field_path.h"

#include "analysis/layout/layout.h"
#include "support/bisect.h"
#include "support/numbers.h"

static bool starts_by(const void *member, const void *offset_bytes) {
  return cf_member_start(member) <= *(const uint64_t *)offset_bytes;
}

/* The last member that starts at or before the offset, if it reaches it; else CF_NONE. */
static uint32_t member_at(const struct cf_struct *record, uint64_t offset_bytes) {
  uint32_t low = cf_count_before(record->members, record->member_count, sizeof *record->members,
                                 starts_by, &offset_bytes);
  while (low && (record->members[low - 1].flags & (CF_MEMBER_EMPTY | CF_MEMBER_UNNAMED)))
    low--;
  return low && offset_bytes < cf_member_end(&record->members[low - 1]) ? low - 1 : CF_NONE;
}

static uint32_t field_at(const struct cf_struct *record, uint32_t member, uint64_t offset_bytes) {
  uint32_t low = cf_first_field_of(record, member);
  for (; low < record->field_count && record->fields[low].member == member; low++)
    if (offset_bytes - record->fields[low].offset_bits / 8 < record->fields[low].size_bytes)
      return low;
  return CF_NONE;
}

static bool is_lock_type(const char *type) {
  static const char *const names[] = {
      "pthread_mutex_t", "pthread_spinlock_t", "pthread_rwlock_t", "pthread_cond_t", "sem_t",
      "mtx_t",           "std::mutex",         "std::shared_mutex"};
  for (size_t i = 0; i < CF_LENGTH(names); i++) {
    size_t length = strlen(names[i]);
    if (strncmp(type, names[i], length) == 0 && strchr("[", type[length]))
      return true;
  }
  return false;
}

struct cf_field_path cf_field_path_of(const struct cf_profile *profile,
                                      const struct cf_object *object, uint64_t address) {
  struct cf_field_path path = {0};
  uint64_t base = object->address;
  uint32_t index = object->struct_index;
  for (int depth = 0; depth < CF_MAX_NESTING_DEPTH && index != CF_NONE; depth++) {
    const struct cf_struct *record = &profile->structs[index];
    uint64_t offset = address - base;
    uint32_t member = member_at(record, offset);
    if (member == CF_NONE)
      break;
    uint32_t field = field_at(record, member, offset);
    path.is_in_lock |= field != CF_NONE && is_lock_type(record->fields[field].type);
    if (!(record->flags & CF_STRUCT_SYSTEM))
      path.levels[path.count++] = (struct cf_path_level){base, index, member, field};

    const struct cf_member *holder = &record->members[member];
    index = holder->type_id ? cf_profile_find_struct(profile, holder->type_id) : CF_NONE;
    uint64_t element_bytes = index == CF_NONE ? 0 : profile->structs[index].size_bytes;
    if (!element_bytes)
      break;
    base = address - (offset - cf_member_start(holder)) % element_bytes;
  }
  return path;
}

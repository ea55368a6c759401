#include "analysis/layout/union_fields.h"

#include "analysis/layout/nesting.h"
#include "analysis/layout/thresholds.h"
#include "support/text.h"

#include <string.h>

struct lister {
  struct cf_arena *arena;
  const struct cf_profile *profile;
  const uint32_t *holder_counts; /* per struct: how many members have it as their type */
  struct cf_struct_analysis *holder;
};

/* The plugin names a type that has no name of its own `record::member`. */
static bool is_defined_in(const struct cf_struct *type, const struct cf_struct *record,
                          const struct cf_member *member) {
  size_t length = strlen(record->name);
  return strncmp(type->name, record->name, length) == 0 &&
         strncmp(type->name + length, "::", 2) == 0 &&
         strcmp(type->name + length + 2, member->name) == 0;
}

static uint32_t type_of(const struct cf_profile *profile, const struct cf_member *member) {
  return member->type_id ? cf_profile_find_struct(profile, member->type_id) : CF_NONE;
}

/* Whether all uses of the type's fields are uses within this member, and there are some. */
static bool can_open(const struct lister *lister, const struct cf_struct *record,
                     const struct cf_member *member, uint32_t index) {
  if (index == CF_NONE || lister->holder_counts[index] != 1 || (member->flags & CF_MEMBER_ARRAY))
    return false;
  const struct cf_struct *type = &lister->profile->structs[index];
  return !(type->flags & CF_STRUCT_SYSTEM) &&
         ((type->flags & CF_STRUCT_UNION) || is_defined_in(type, record, member)) &&
         cf_struct_count(type) > type->whole_loads + type->whole_stores;
}

/* Lists the fields of `record`, which is the type of `outer`. At depth 0 it is the holder itself,
 * whose own fields are not listed again. */
static void add_fields(const struct lister *lister, const struct cf_struct *record,
                       const struct cf_union_field *outer, uint32_t depth) {
  struct cf_struct_analysis *holder = lister->holder;
  for (uint32_t i = 0; i < record->field_count && holder->union_field_count < MAX_UNION_FIELDS;
       i++) {
    struct cf_union_field inner = *outer;
    inner.field = record->fields[i];
    const struct cf_member *member = &record->members[inner.field.member];
    uint32_t index = type_of(lister->profile, member);
    const struct cf_struct *type = index == CF_NONE ? NULL : &lister->profile->structs[index];
    if (depth) {
      inner.field.name = cf_format(lister->arena, "%s.%s", outer->field.name, inner.field.name);
      inner.field.offset_bits += outer->field.offset_bits;
      inner.field.member = outer->field.member;
    }
    bool is_union = type && (type->flags & CF_STRUCT_UNION);
    if (type && !is_union && inner.alternative == CF_NONE && !(member->flags & CF_MEMBER_ARRAY)) {
      inner.alternative = index;
      inner.alternative_offset_bits = inner.field.offset_bits;
    }
    if (type && (depth || is_union || (record->flags & CF_STRUCT_UNION)) &&
        depth < CF_MAX_NESTING_DEPTH && can_open(lister, record, member, index))
      add_fields(lister, type, &inner, depth + 1);
    else if (depth)
      CF_APPEND(lister->arena, holder->union_fields, holder->union_field_count, inner);
  }
}

void cf_list_union_fields(struct cf_arena *arena, struct cf_analysis *analysis) {
  const struct cf_profile *profile = analysis->profile;
  uint32_t *holder_counts = CF_NEW(arena, uint32_t, profile->struct_count);
  for (uint32_t i = 0; i < profile->struct_count; i++)
    for (uint32_t k = 0; k < profile->structs[i].member_count; k++) {
      uint32_t index = type_of(profile, &profile->structs[i].members[k]);
      if (index != CF_NONE)
        holder_counts[index]++;
    }
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    add_fields(&(struct lister){arena, profile, holder_counts, &analysis->structs[i]},
               analysis->structs[i].record, &(struct cf_union_field){.alternative = CF_NONE}, 0);
}

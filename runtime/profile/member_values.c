#include "profile/member_values.h"

#include "pins/program/program.h"
#include "support/numbers.h"

/* Operands of the rows. */
enum { TYPE_FLAGS = 1, TYPE_ID = 3, MEMBER_KIND = 0, MEMBER_TYPE_HASH = 3 };

static bool describes(const struct cf_fact *fact, const struct cf_struct *record) {
  return fact->kind == CF_FACT_TYPE && fact->operands[TYPE_ID] == record->id &&
         !(fact->operands[TYPE_FLAGS] & CF_TYPE_NAME_ONLY);
}

const struct cf_member_value *cf_member_values(struct cf_arena *arena,
                                               const struct cf_profile *profile,
                                               const struct cf_struct *record) {
  if (record->unit >= profile->unit_count)
    return NULL;
  struct cf_fact_reader reader = {.rest = profile->units[record->unit].facts};
  const struct cf_fact *fact = cf_next_fact(&reader);
  while (fact && !describes(fact, record))
    fact = cf_next_fact(&reader);
  struct cf_member_value *values = CF_NEW(arena, struct cf_member_value, record->member_count);
  for (uint32_t count = 0; count < record->member_count;) {
    fact = cf_next_fact(&reader);
    if (!fact || fact->kind == CF_FACT_TYPE)
      return NULL;
    if (fact->kind == CF_FACT_MEMBER)
      values[count++] = (struct cf_member_value){
          (enum cf_value_kind)CF_MIN(fact->operands[MEMBER_KIND], CF_VALUE_STRUCT),
          (uint32_t)fact->operands[MEMBER_TYPE_HASH]};
  }
  return values;
}

bool cf_points_to(const struct cf_member_value *value, const struct cf_struct *target) {
  return value->kind == CF_VALUE_POINTER && value->type_hash == cf_hash_type_name(target->name);
}

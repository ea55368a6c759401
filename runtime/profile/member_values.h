/* What kind of value each member of a struct holds, whatever typedef it is declared with. The
 * facts of the unit that defines the struct say so. */
#ifndef CF_PROFILE_MEMBER_VALUES_H
#define CF_PROFILE_MEMBER_VALUES_H

#include "profile/profile.h"

struct cf_member_value {
  enum cf_value_kind kind; /* of an array's elements */
  uint32_t type_hash;
};

/* One for each member; null where the profile does not say, as one of version 1 does not. It reads
 * the unit's facts, so it is not for every struct of a large program. */
const struct cf_member_value *cf_member_values(struct cf_arena *arena,
                                               const struct cf_profile *profile,
                                               const struct cf_struct *record);

/* Whether the value is a pointer to this struct, or to a pointer to it. */
bool cf_points_to(const struct cf_member_value *value, const struct cf_struct *target);

#endif

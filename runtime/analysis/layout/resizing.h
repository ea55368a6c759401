/* What else changes when a struct gets a new size: each struct that embeds it, and those that embed
 * them. Their later members move, which their own pins may forbid. */
#ifndef CF_ANALYSIS_LAYOUT_RESIZING_H
#define CF_ANALYSIS_LAYOUT_RESIZING_H

#include "analysis/layout/nesting.h"

struct cf_resized_struct {
  uint32_t struct_index;
  uint64_t size_bytes; /* the present one where no other can be predicted */
};

struct cf_resizing {
  struct cf_resized_struct *structs; /* the struct itself comes first */
  uint32_t count;
  bool is_allowed; /* by the pins of those that embed it; its own are the caller's to check */
  const struct cf_pin *pin;       /* one that does not allow it, or null */
  const struct cf_struct *holder; /* that has this pin */
};

/* Whether no pin reaches this member, one after it, or the struct's size. */
bool cf_pins_allow_resizing_member(const struct cf_struct *holder, uint32_t member);

struct cf_resizing cf_resize(struct cf_arena *arena, const struct cf_profile *profile,
                             const struct cf_nesting *nestings, uint32_t struct_index,
                             uint64_t size_bytes);

#endif

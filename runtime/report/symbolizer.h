/* Runs llvm-symbolizer in a way that a host cannot notice. */
#ifndef CF_REPORT_SYMBOLIZER_H
#define CF_REPORT_SYMBOLIZER_H

#include "profile/profile.h"

/* One address: a function, and then those that it was inlined into. None where it is unknown. */
struct cf_symbol {
  struct cf_place *places;
  uint32_t place_count;
};

/* One symbol for each frame. */
struct cf_symbol *cf_symbolize(struct cf_arena *arena, const struct cf_profile *profile,
                               const struct cf_stack_frame *frames, size_t frame_count);

#endif

/* Runs llvm-symbolizer in a way that a host cannot notice. */
#ifndef CF_REPORT_STACKS_SYMBOLIZER_H
#define CF_REPORT_STACKS_SYMBOLIZER_H

#include "profile/profile.h"
#include "support/isolated.h"

/* One address: a function, and then those that it was inlined into. None where it is unknown. */
struct cf_frame_source {
  struct cf_place *places;
  uint32_t place_count;
};

/* A symbolizer that reads debug information while its caller is still working out what to ask. All
 * zeros is one that is not running. */
struct cf_symbolizer {
  struct cf_isolated copy;
  size_t warm_up_count; /* frames whose answers come first, and are dropped */
  size_t frame_capacity;
};

/* Warms its caches with these frames, which should lie near those that will be asked about. */
struct cf_symbolizer cf_symbolizer_start(const struct cf_profile *profile,
                                         const struct cf_stack_frame *frames, size_t frame_count);

void cf_symbolizer_stop(struct cf_symbolizer *symbolizer);

/* One symbol for each frame. It uses and stops `started`, which may be null. No symbolizer runs
 * for frames whose modules are all missing or rebuilt. */
struct cf_frame_source *cf_symbolize(struct cf_arena *arena, const struct cf_profile *profile,
                                     struct cf_symbolizer *started,
                                     const struct cf_stack_frame *frames, size_t frame_count);

#endif

/* Names for the frames of a stack, from llvm-symbolizer. */
#ifndef CF_REPORT_STACKS_SYMBOLS_H
#define CF_REPORT_STACKS_SYMBOLS_H

#include "report/stacks/symbolizer.h"

struct cf_named_frame {
  /* An unknown function or file is "", and an unknown line 0; the module and offset then serve. */
  struct cf_place place;
  const char *module; /* a path, or "" */
  uint64_t offset_bytes;
};

/* The calls that led to one access. */
struct cf_named_stack {
  uint32_t site;                 /* in: the access, as an index of the profile's sites */
  uint32_t stack;                /* in: an index of the profile's stacks, or CF_NONE */
  struct cf_named_frame *frames; /* out: innermost first; the first is the access itself */
  uint32_t frame_count;          /* out: at least 1 */
};

/* Starts the symbolizer ahead of an analysis, if that will take long enough to make it worthwhile.
 * The caller must stop it. */
struct cf_symbolizer cf_prepare_names(const struct cf_profile *profile);

/* Fills in the frames. It starts the symbolizer at most once, and not at all where no stack is
 * given, so pass all the stacks that will be printed, and no others, in one call. A module that is
 * missing or was rebuilt since the run leaves its frames unnamed. `prepared` may be null. */
void cf_name_stacks(struct cf_arena *arena, const struct cf_profile *profile,
                    struct cf_symbolizer *prepared, struct cf_named_stack *stacks,
                    size_t stack_count);

#endif

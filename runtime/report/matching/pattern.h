/* How users name structs, in --struct and in suppressions. */
#ifndef CF_REPORT_PATTERN_H
#define CF_REPORT_PATTERN_H

#include "support/arena.h"

#include <stdbool.h>

struct cf_pattern {
  const char *whole;
  const char *file, *name; /* the parts around a single colon; null without one */
};

/* NAME_GLOB or FILE_GLOB:NAME_GLOB. */
struct cf_pattern cf_pattern_parse(struct cf_arena *arena, const char *text);

/* A name always matches itself, whatever it holds. FILE_GLOB may leave out leading folders. */
bool cf_pattern_matches(const struct cf_pattern *pattern, const char *file, const char *name);

#endif

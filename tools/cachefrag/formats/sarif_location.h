/* Source positions as SARIF spells them. */
#ifndef CF_TOOLS_SARIF_LOCATION_H
#define CF_TOOLS_SARIF_LOCATION_H

#include "cachefrag/formats/formats.h"

struct cf_sarif_paths {
  struct cf_arena *arena;
  const struct cf_report *report;
  const char *root; /* the working directory with a final slash, or null if it has gone */
};

struct cf_sarif_paths cf_sarif_paths_make(struct cf_arena *arena, const struct cf_report *report);

/* The value of a run's originalUriBaseIds. */
json_t *cf_sarif_base_uris(const struct cf_sarif_paths *paths);

/* The location of `place`, a JSON report's object with "file" and "line", whose file may be
 * relative to its own "directory", or else to `directory`. Null if the file is unknown. */
json_t *cf_sarif_location(const struct cf_sarif_paths *paths, const json_t *place,
                          const char *directory);

#endif

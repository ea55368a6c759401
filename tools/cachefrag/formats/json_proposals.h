/* The keys of a finding that say what it proposes. */
#ifndef CF_TOOLS_FORMATS_JSON_PROPOSALS_H
#define CF_TOOLS_FORMATS_JSON_PROPOSALS_H

#include "cachefrag/formats/formats.h"

/* `entry` is null for a finding in which no struct takes part. */
void cf_json_set_proposal(struct cf_arena *arena, json_t *item, const struct cf_profile *profile,
                          const struct cf_struct_analysis *entry, const struct cf_finding *finding);

/* The struct's keys that sum up its findings, and say what else was tried. */
void cf_json_set_outcome(struct cf_arena *arena, json_t *object, const struct cf_profile *profile,
                         const struct cf_struct_analysis *entry);

#endif

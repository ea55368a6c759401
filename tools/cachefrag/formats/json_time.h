/* The keys of time. Apart from the run's `timing`, they are absent unless time was measured. */
#ifndef CF_TOOLS_FORMATS_JSON_TIME_H
#define CF_TOOLS_FORMATS_JSON_TIME_H

#include "cachefrag/formats/formats.h"

void cf_json_set_run_time(struct cf_arena *arena, json_t *document, const struct cf_report *report);

/* The object has its fields already. */
void cf_json_set_struct_time(struct cf_arena *arena, json_t *object, const struct cf_report *report,
                             const struct cf_struct_analysis *entry);

void cf_json_set_finding_time(json_t *item, const struct cf_report *report,
                              const struct cf_finding *finding);

#endif

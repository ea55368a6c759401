/* The keys of the JSON report that are about memory. Each is absent where it was not measured. */
#ifndef CF_TOOLS_FORMATS_JSON_MEMORY_H
#define CF_TOOLS_FORMATS_JSON_MEMORY_H

#include "cachefrag/formats/formats.h"

void cf_json_set_run_memory(struct cf_arena *arena, const struct cf_report *report,
                            json_t *document);

void cf_json_set_struct_memory(struct cf_arena *arena, const struct cf_report *report,
                               json_t *object, const struct cf_struct_analysis *entry);

#endif

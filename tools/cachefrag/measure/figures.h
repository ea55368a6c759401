/* A gain in words, and in JSON. The keys are in docs/reference.md, and are kept for ever. */
#ifndef CF_MEASURE_FIGURES_H
#define CF_MEASURE_FIGURES_H

#include "cachefrag/statistics/verdict.h"

#include <jansson.h>

/* Such as "2.08x as fast (1.99-2.17), 25% less memory". */
const char *cf_gain_text(struct cf_arena *arena, const struct cf_measured_gain *gain);

/* For a table's cell: "2.08x (1.99-2.17)" or "no change". */
const char *cf_speed_cell(struct cf_arena *arena, const struct cf_measured_gain *gain);

/* The share of the old program's peak that the new one does without. */
double cf_memory_saving(const struct cf_measured_gain *gain);

/* Sets null for what is infinite or NaN. */
void cf_json_set_real(json_t *object, const char *key, double value);

void cf_json_set_gain(json_t *object, const struct cf_measured_gain *gain);

/* Writes the document to standard output, and gives up the reference to it. */
void cf_print_json(struct cf_arena *arena, json_t *document);

#endif

/* The formats of `cachefrag report` other than text. A report goes in, and a whole document is
 * appended to `out`. All start from the JSON: the HTML is a page that draws it in the browser, and
 * the SARIF has one result for each of its findings. */
#ifndef CF_TOOLS_FORMATS_H
#define CF_TOOLS_FORMATS_H

#include "report/report.h"

#include <jansson.h>

void cf_write_json(struct cf_text *out, const struct cf_report *report);
void cf_write_html(struct cf_text *out, const struct cf_report *report);
void cf_write_sarif(struct cf_text *out, const struct cf_report *report);

/* The document that cf_write_json prints. */
json_t *cf_report_json(struct cf_arena *arena, const struct cf_report *report);

/* A JSON string for any bytes: those that are not UTF-8 are spelt \xNN. */
json_t *cf_json_text(struct cf_arena *arena, const char *text);

/* A JSON number for any count; it stops at 2^63 - 1. */
json_t *cf_json_count(uint64_t count);

/* Appends the value, dumped with jansson's `flags`, and gives up the reference to it. */
void cf_json_append(struct cf_text *out, json_t *value, size_t flags);

#endif

/* Accepted findings, and pins to set aside: a file of KIND:STRUCT_GLOB lines, with blank lines and
 * # comments. */
#ifndef CF_REPORT_SUPPRESSIONS_H
#define CF_REPORT_SUPPRESSIONS_H

#include "analysis/result/result.h"

struct cf_suppressions;

/* Returns null, with an error that names the file and the line, if any of it cannot be used. */
struct cf_suppressions *cf_suppressions_load(struct cf_arena *arena, const char *path,
                                             struct cf_error *error);

/* The same for a file's contents; `path` is for the error. */
struct cf_suppressions *cf_suppressions_parse(struct cf_arena *arena, const char *path,
                                              const char *bytes, size_t size_bytes,
                                              struct cf_error *error);

/* `file` is where `name`, a struct or a variable, is defined. Null suppressions match nothing. */
bool cf_suppressions_match(const struct cf_suppressions *suppressions, enum cf_finding_kind kind,
                           const char *file, const char *name);

/* Whether a `pin` line names the struct. */
bool cf_suppressions_match_pins(const struct cf_suppressions *suppressions, const char *file,
                                const char *name);

/* Takes the liftable pins out of the structs that `pin` lines name. Do it before the analysis. */
void cf_suppress_pins(const struct cf_suppressions *suppressions, struct cf_profile *profile);

#endif

/* A struct's new definition, as a person would type it. */
#ifndef CF_REPORT_DEFINITION_TEXT_H
#define CF_REPORT_DEFINITION_TEXT_H

#include "report/printer.h"

/* "char name[8]" from "char[8]" and "name". */
const char *cf_declaration(struct cf_arena *arena, const char *type, const char *name);

/* The two structs of a split. A long list of members is cut short unless the report is full. */
void cf_print_split_definitions(const struct cf_printer *printer, const struct cf_struct *record,
                                const struct cf_split_plan *split);

#endif

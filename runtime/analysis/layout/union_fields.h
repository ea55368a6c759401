/* What lies inside a struct's unions, as fields of the struct itself: `value.text.length`. */
#ifndef CF_ANALYSIS_LAYOUT_UNION_FIELDS_H
#define CF_ANALYSIS_LAYOUT_UNION_FIELDS_H

#include "analysis/result/result.h"

/* Gives each struct of the analysis its union_fields: the innermost ones. Counts are kept by type,
 * so a type that may also be used elsewhere is not opened. */
void cf_list_union_fields(struct cf_arena *arena, struct cf_analysis *analysis);

#endif

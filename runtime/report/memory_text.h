/* The text about memory: the heap at its peak, the working set, and where objects were allocated.
 */
#ifndef CF_REPORT_MEMORY_TEXT_H
#define CF_REPORT_MEMORY_TEXT_H

#include "profile/census.h"
#include "report/printer.h"

/* The whole program's heap and working set, or a line that says that there is no census. */
void cf_print_memory(const struct cf_printer *printer);

/* In place of the usual list, for a report that is ranked by memory. The profile has a census. */
void cf_print_memory_list(const struct cf_printer *printer);

/* The source lines and allocation sites of the misses on memory of no known struct, if many. */
void cf_print_unowned_misses(const struct cf_printer *printer);

void cf_print_struct_memory(const struct cf_printer *printer,
                            const struct cf_struct_analysis *entry);
void cf_print_allocation_sites(const struct cf_printer *printer, const struct cf_struct *record);

/* "9.2 MiB -> 6.1 MiB (-33.3%)", for two runs. */
const char *cf_shown_memory_change(const struct cf_printer *printer,
                                   const struct cf_heap_use *before,
                                   const struct cf_heap_use *after);

/* The smallest cache that holds the working set: "l1", "l2", "l3" or "memory". Null if unknown. */
const char *cf_level_that_holds(const struct cf_analysis *analysis,
                                const struct cf_working_set *set);

#endif

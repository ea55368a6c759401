/* Pins that follow from types alone, once those of all units are known. */
#ifndef CF_PINS_FLOW_TYPE_RULES_H
#define CF_PINS_FLOW_TYPE_RULES_H

#include "pins/program/program.h"

/* For the rows CF_FACT_HANDED, CF_FACT_OVERLAY, CF_FACT_BEFORE and CF_FACT_UNION. */
/* Returns, by type, a place where it is handed to code that cannot be seen. The reason there is
 * that code's name, or null where there is none. */
const struct cf_cause *cf_pin_by_types(struct cf_program *program);

#endif

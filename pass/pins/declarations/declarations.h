// Records the pins that need no other unit: what a struct's declaration demands by itself, as with
// `packed` or a trailing array, and what the unit's arithmetic on sizeof and offsetof assumes.
//
// In: the unit's code. Out: rows of CF_FACT_PIN.
#ifndef CF_PASS_PINS_DECLARATIONS_DECLARATIONS_H
#define CF_PASS_PINS_DECLARATIONS_DECLARATIONS_H

#include "pins/facts/code.h"
#include "pins/facts/facts.h"

namespace cachefrag::pins {

void addDeclaredPins(FactWriter &facts, const UnitCode &code);

} // namespace cachefrag::pins

#endif

// Code that needs a field to be better aligned than its declaration promises.
#ifndef CF_PASS_PINS_DECLARATIONS_ALIGNMENT_H
#define CF_PASS_PINS_DECLARATIONS_ALIGNMENT_H

#include "pins/facts/facts.h"

namespace cachefrag::pins {

// Looks at this statement alone, and not at those below it.
void pinAssumedAlignment(FactWriter &facts, const clang::Stmt *statement);

} // namespace cachefrag::pins

#endif

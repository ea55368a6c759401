// Code that counts on a struct's present size without a sizeof that would follow it.
#ifndef CF_PASS_PINS_DECLARATIONS_SIZES_H
#define CF_PASS_PINS_DECLARATIONS_SIZES_H

#include "pins/facts/facts.h"

namespace cachefrag::pins {

// Looks at this statement alone, and not at those below it.
void pinAssumedSizes(FactWriter &facts, const clang::Stmt *statement);

} // namespace cachefrag::pins

#endif

// Pins the structs whose members C++ names by position, where nothing can be rewritten: structured
// bindings, a defaulted <=>, and initialiser lists in system headers or from parameter packs.
#ifndef CF_PASS_PINS_ORDER_POSITIONS_H
#define CF_PASS_PINS_ORDER_POSITIONS_H

#include "pins/facts/code.h"
#include "pins/facts/facts.h"

namespace cachefrag::pins {

// `owners` are the program's functions and global variables.
void pinPositions(FactWriter &facts, const UnitCode &code,
                  llvm::ArrayRef<const clang::Decl *> owners);

} // namespace cachefrag::pins

#endif

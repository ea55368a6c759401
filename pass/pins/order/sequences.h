// Describes the work that C and C++ do member by member, in the order of declaration.
#ifndef CF_PASS_PINS_ORDER_SEQUENCES_H
#define CF_PASS_PINS_ORDER_SEQUENCES_H

#include "pins/order/effects.h"

namespace cachefrag::pins {

// For a constructor, a destructor or a defaulted assignment. Other functions have no sequence.
void recordMemberFunction(Routines &routines, const clang::FunctionDecl *function);

// For the initialiser lists in a function, or in a variable's initialiser.
void recordLists(Routines &routines, const clang::Decl *owner);

} // namespace cachefrag::pins

#endif

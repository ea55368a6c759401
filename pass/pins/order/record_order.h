// Records where the order of a struct's members has a meaning, whatever their offsets.
//
// In: the unit's code. Out: the rows of cachefrag_order_facts.h, and the pins that need no other
// unit. calls.h finds what code calls, and library.h knows the C and C++ libraries. places.h says
// which memory an expression means, and effects.h what evaluating it does. From those, sequences.h
// describes constructors, destructors and initialiser lists member by member. positions.h pins the
// structs whose members are named by position. variables.h tells places.h what a function assigns
// to its pointers.
#ifndef CF_PASS_PINS_ORDER_RECORD_ORDER_H
#define CF_PASS_PINS_ORDER_RECORD_ORDER_H

#include "pins/facts/code.h"
#include "pins/facts/facts.h"

namespace cachefrag::pins {

void recordOrder(FactWriter &facts, const UnitCode &code);

} // namespace cachefrag::pins

#endif

// Records where a unit's addresses, sizes and offsets go, and what is done with them there.
//
// In: the unit's code. Out: the rows from CF_FACT_SLOT to CF_FACT_UNION. Each variable and field is
// a node, whatever the path that leads to a statement. So
//
//     void save(struct account *a) { void *p = a; fwrite(p, sizeof *a, 1, file); }
//
// gives: an account's address loses its type in node 1 (CF_FACT_ADDRESS); node 1 flows to `p`;
// node 2 is an account's size; the bytes at `p` leave the process, with node 2 as their length.
//
// expressions.cpp and statements.cpp walk the code. They leave casts and pointer arithmetic to
// conversions.cpp, loads and stores to places.cpp, and calls to calls.cpp and library.cpp.
#ifndef CF_PASS_PINS_FLOWS_FLOWS_H
#define CF_PASS_PINS_FLOWS_FLOWS_H

#include "pins/facts/code.h"
#include "pins/facts/facts.h"

namespace cachefrag::pins {

void addFlows(FactWriter &facts, const UnitCode &code);

} // namespace cachefrag::pins

#endif

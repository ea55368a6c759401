// Records what one unit does that may depend on where fields lie, or on their order.
//
// In: the unit's syntax tree. Out: facts (cachefrag_facts.h), from which runtime/pins works out the
// pins once it has those of all units. declarations/ records what a declaration demands by itself,
// flows/ where addresses, sizes and offsets go, and order/ what initialisers and destructors do.
// All three write through facts/.
//
// `p->x++` depends on no layout. `fwrite(p, sizeof *p, 1, file)` does, and gives facts.
#ifndef CF_PASS_PINS_COLLECT_FACTS_H
#define CF_PASS_PINS_COLLECT_FACTS_H

#include <string>

namespace clang {
class ASTContext;
} // namespace clang

namespace cachefrag {

// Call it once the unit is parsed and its templates are instantiated.
std::string collectFacts(clang::ASTContext &context);

} // namespace cachefrag

#endif

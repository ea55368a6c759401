// The names through which code can reach a type without spelling it.
#ifndef CF_APPLY_SEARCH_DECLARED_NAMES_H
#define CF_APPLY_SEARCH_DECLARED_NAMES_H

#include "text/source_file.h"

namespace cachefrag {

// From the nearest to the farthest, so that a chain of them is as far as its farthest link.
enum class Relation {
  Alias,  // the type's own name, or a typedef
  Holder, // a struct or an array type that has one inside, or a macro that names it
  Object, // a variable, a field or a function, to which C++ can give a bare list
};

struct DeclaredName {
  StringRef name;
  Relation relation;
};

// What the declaration, or the macro, declares in which a type's name stands at this position.
std::vector<DeclaredName> findDeclaredNames(Position typeName);

} // namespace cachefrag

#endif

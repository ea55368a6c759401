// Braced lists whose meaning may depend on the order of fields, judged by their tokens alone.
#ifndef CF_APPLY_SEARCH_POSITIONAL_LISTS_H
#define CF_APPLY_SEARCH_POSITIONAL_LISTS_H

#include "search/declared_names.h"

namespace cachefrag {

// Whether the token opens a list in which a value has no designator. `{0}` does not count.
bool opensPositionalList(const SourceFile &file, const Token *brace);

// Of some rows of a table, or some values of a list, the first token of each that goes by position.
// A call of a macro does not count.
std::vector<const Token *> findPositionalValues(const SourceFile &file, Range range);

// The opening braces of the lists that a name leads to: `T{1}`, `(T){1}`, `T x[] = {{1}}`,
// `T f() { return {1}; }`, and for an object `f({1})`. For `T x = NAME`, which may be a macro that
// holds a list, it gives the name.
std::vector<const Token *> findPositionalLists(Position name, Relation relation);

} // namespace cachefrag

#endif

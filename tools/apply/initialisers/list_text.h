// The text of an initialiser list: its elements, their comments and the commas between them.
#ifndef CF_APPLY_INITIALISERS_LIST_TEXT_H
#define CF_APPLY_INITIALISERS_LIST_TEXT_H

#include "parse/facts.h"
#include "text/edit.h"

#include <optional>

namespace cachefrag {

// One of a list's elements with text around it, or else new text alone.
struct ListEntry {
  std::optional<size_t> element;
  std::string before, after;
};

// Puts the entries in the places of the elements; there are at least as many. Nothing if a macro or
// a directive hides where the elements begin and end.
std::optional<Edit> rearrangeList(const List &list, ArrayRef<ListEntry> entries);

// Whether text can be put before an element and so before no other.
bool canPrefix(const List &list, size_t element);

// Puts a text, which may be empty, before each element. Nothing if the list holds a directive.
std::optional<Edit> prefixElements(const List &list, ArrayRef<std::string> prefixes);

} // namespace cachefrag

#endif

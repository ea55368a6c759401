// Sets the entries of a new body in the white space of the old, with the access labels they need.
#ifndef CF_APPLY_FIELDS_BODY_PRINTER_H
#define CF_APPLY_FIELDS_BODY_PRINTER_H

#include "fields/item.h"
#include "text/edit.h"

#include <optional>

namespace cachefrag {

struct Entry {
  Text text;                                 // empty where an item has moved away
  std::optional<Range> gap;                  // the old text before it, if it has not moved
  std::optional<StringRef> indentation;      // its own, if it started a line
  bool startsLine = false, endsLine = false; // whether it must
  bool wantsBlankBefore = false, wantsBlankAfter = false; // lines
  Access accessBefore = Access::Public, accessAfter = Access::Public;
  bool isLabel = false;
  bool isBareLabel = false; // with no comment, so it may be changed or dropped
};

// `tail` is the old text between the last item and the closing brace.
Edit printBody(const Layout &layout, ArrayRef<Item> items, ArrayRef<Entry> entries, Range tail);

// Entries of an #if block's branch, from the end of one directive's line to the start of the
// next one's. `tail` may be empty.
Text printBranch(const Layout &layout, const Item &block, ArrayRef<Entry> entries, Range tail);

} // namespace cachefrag

#endif

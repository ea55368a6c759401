// Sets the entries of a new body in the white space of the old, with the access labels they need.
#ifndef CF_APPLY_FIELDS_BODY_PRINTER_H
#define CF_APPLY_FIELDS_BODY_PRINTER_H

#include "fields/outline.h"
#include "text/edit.h"

#include <optional>

namespace cachefrag {

struct Entry {
  Text text;                            // empty where a place stays vacant
  std::optional<Range> gap;             // the old text before its place, unless the place is new
  std::optional<StringRef> indentation; // its own, if it started a line
  bool startsLine = false, endsLine = false; // whether it must
  Access accessBefore = Access::Public, accessAfter = Access::Public;
  bool isLabel = false;
  bool isBareLabel = false; // with no comment, so it may be changed or dropped
};

// `tail` is the old text between the last item and the closing brace.
Edit printBody(const Layout &layout, const Outline &outline, ArrayRef<Entry> entries, Range tail);

} // namespace cachefrag

#endif

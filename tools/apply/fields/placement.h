// Where among a body's items the fields of a new order are written, so that the patch is short.
#ifndef CF_APPLY_FIELDS_PLACEMENT_H
#define CF_APPLY_FIELDS_PLACEMENT_H

#include "fields/item.h"

namespace cachefrag {

// Fields of one item that are neighbours in the new order.
struct FieldGroup {
  size_t item;
  unsigned lineCount;
};

// For each group, the item at or before which it is written; one past the last item is the end.
// It adds the fewest access labels, and then moves the fewest lines. Items without members stay,
// and what needs one stays below it. Nothing if no placement can do that.
std::optional<std::vector<size_t>> placeGroups(ArrayRef<Item> items, ArrayRef<FieldGroup> groups,
                                               Access start);

} // namespace cachefrag

#endif

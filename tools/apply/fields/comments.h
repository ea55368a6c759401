// Which declaration each comment in a struct is about.
#ifndef CF_APPLY_FIELDS_COMMENTS_H
#define CF_APPLY_FIELDS_COMMENTS_H

#include "fields/item.h"

namespace cachefrag {

// Widens each item's extent over its comments, and over the #defines that lie between items, which
// name a field's values. What belongs to no item, such as a heading, stays outside every extent.
void attachComments(const SourceFile &file, Range body, std::vector<Item> &items);

} // namespace cachefrag

#endif

// Which declaration each comment in a struct is about.
#ifndef CF_APPLY_FIELDS_COMMENTS_H
#define CF_APPLY_FIELDS_COMMENTS_H

#include "fields/item.h"

namespace cachefrag {

// Whether the struct's comments, or else the file's, stand below their fields rather than above.
bool commentsFollowFields(const SourceFile &file, Range body);

// Widens each item's extent over its comments, and over the #defines that lie between items, which
// name a field's values. What belongs to no item, such as a heading, stays outside every extent.
// `range` is the body, or the branch, that holds the items.
void attachComments(const SourceFile &file, Range range, bool commentsFollow,
                    std::vector<Item> &items);

// Finds the comments that head a group of fields, in a struct that is laid out in such groups.
void markGroupHeadings(const Layout &layout, std::vector<Item> &items);

} // namespace cachefrag

#endif

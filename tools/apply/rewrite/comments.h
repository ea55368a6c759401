// Which declaration each comment in a struct is about.
#ifndef CF_APPLY_REWRITE_COMMENTS_H
#define CF_APPLY_REWRITE_COMMENTS_H

#include "rewrite/outline.h"

namespace cachefrag {

// Widens each item's extent over its comments, and over the #defines that lie between items, which
// name a field's values. What belongs to no item, such as a heading, stays outside every extent.
void attachComments(const SourceFile &file, Range body, std::vector<Item> &items);

// The token's own range, or the whole directive's if it starts one.
Range withDirective(const Token *token);

} // namespace cachefrag

#endif

// A struct's body as a row of items, each with its comments, and what limits their order.
#ifndef CF_APPLY_FIELDS_OUTLINE_H
#define CF_APPLY_FIELDS_OUTLINE_H

#include "fields/item.h"

namespace cachefrag {

struct Outline {
  std::vector<Item> items;
  std::vector<Constraint> constraints;
  std::string obstacle; // why nothing can move
};

Outline outlineBody(const Layout &layout);

} // namespace cachefrag

#endif

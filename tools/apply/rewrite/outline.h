// A struct's body as a row of items, each with its comments, and what limits their order.
#ifndef CF_APPLY_REWRITE_OUTLINE_H
#define CF_APPLY_REWRITE_OUTLINE_H

#include "parse/facts.h"

namespace cachefrag {

// One field of `int a, *b;`.
struct Declarator {
  Range above;  // comments
  Range code;   // without the comma
  Range beside; // comments after the comma, and the space before them
};

// A declaration, an access label, a directive, or an #if block with all that it holds.
struct Item {
  Range code;
  Range extent;                        // with its comments
  std::vector<uint32_t> members;       // only an item with members moves
  std::vector<Declarator> declarators; // one per member, if the declaration can be split
  std::vector<size_t> needs;           // earlier items that declare names which it uses
  Access accessBefore = Access::Public, accessAfter = Access::Public;
  bool isLabel = false;
  bool isConditional = false; // other macros could give it other fields
  bool isFence = false;       // no field may cross it
};

struct Outline {
  std::vector<Item> items;
  std::vector<Constraint> constraints;
  std::string obstacle; // why nothing can move
};

Outline outlineBody(const Layout &layout);

} // namespace cachefrag

#endif

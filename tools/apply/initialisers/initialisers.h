// Rewrites initialiser lists so that they mean under new orders what they meant under the old.
//
// In: the new orders, and a list with the field that each of its values goes to.
// Out: an edit, or else constraints on the order under which the list needs none.
//
// Values are moved, or given designators where that is shorter. For a new order c, a, b, the list
// {1, 2, 3} becomes {3, 1, 2}, and {1, 2} becomes {.a = 1, .b = 2}. list_text.h moves the text.
#ifndef CF_APPLY_INITIALISERS_INITIALISERS_H
#define CF_APPLY_INITIALISERS_INITIALISERS_H

#include "fields/reordering.h"
#include "text/edit.h"

namespace cachefrag {

// The text of one list, with every different reading that a unit, macro or template gives it.
struct ListSite {
  std::vector<List> uses;
  Dialect dialect;
  bool hasOtherUses = false; // for types that keep their order
  // Its real build may find another copy of the struct's header. Designators are right for both.
  bool isInUnbuiltFile = false;
};

struct SiteRewrite {
  std::optional<Edit> edit;
  // Where the text needs an edit that it cannot have: what would make it need none.
  std::vector<std::pair<LayoutKey, Constraint>> constraints;
  std::set<LayoutKey> layouts; // the reordered ones that it initialises
};

class ListRewriter {
public:
  // Where each member stands among those that a list gives values to.
  struct Ranks {
    Reordering reordering;
    std::vector<uint32_t> initialised; // members and padding, in the new order
    std::vector<uint32_t> ranks;       // per member
    std::optional<Alternative> alternative;
  };

  void add(Reordering reordering, std::optional<Alternative> alternative);

  // `whyUneditable` is asked only if an edit is needed, and answers with a reason or nothing.
  SiteRewrite rewrite(const ListSite &site,
                      llvm::function_ref<std::string(const SiteRewrite &)> whyUneditable) const;

private:
  std::optional<Alternative> findAlternative(const ListSite &site,
                                             const SiteRewrite &rewrite) const;

  std::map<LayoutKey, Ranks> layouts;
};

} // namespace cachefrag

#endif

// Rewrites initialiser lists so that they mean under new orders what they meant under the old.
#ifndef CF_APPLY_REWRITE_INITIALISERS_H
#define CF_APPLY_REWRITE_INITIALISERS_H

#include "rewrite/body.h"

namespace cachefrag {

// The text of one list, with every different reading that a unit, macro or template gives it.
struct ListSite {
  std::vector<List> uses;
  Dialect dialect;
  bool hasOtherUses = false; // for types that keep their order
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
    std::vector<uint32_t> valued; // members and padding, in the new order
    std::vector<uint32_t> ranks;  // per member
  };

  void add(Reordering reordering);

  // `whyUneditable` is asked only if an edit is needed, and answers with a reason or nothing.
  SiteRewrite rewrite(const ListSite &site,
                      llvm::function_ref<std::string(const SiteRewrite &)> whyUneditable) const;

private:
  std::map<LayoutKey, Ranks> layouts;
};

} // namespace cachefrag

#endif

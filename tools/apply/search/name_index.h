// Searches text that Clang has not parsed for what may depend on a struct's order.
//
// In: the files of the source tree (source_tree.h), and a struct's names.
// Out: the places that name it, or a type that holds it, and the lists that follow them.
//
// It reads tokens, so it may find too much. `struct order { struct item what; };` makes `order` a
// holder of `item`, and positional_lists.h then finds the list in `struct order o = {{1, 2}};`.
#ifndef CF_APPLY_SEARCH_NAME_INDEX_H
#define CF_APPLY_SEARCH_NAME_INDEX_H

#include "search/declared_names.h"

#include "llvm/ADT/StringMap.h"

#include <set>

namespace cachefrag {

// A word in the code, and how it relates to the struct.
struct Mention {
  Position position;
  Relation relation;
};

class NameIndex {
public:
  // Reads the files a few times over, however many names there are.
  NameIndex(std::vector<const SourceFile *> files, const std::set<std::string> &names);

  // Of some of the index's names, which the `definitions` declare. Only an aggregate is initialised
  // through what holds it, so for other types the search follows typedefs alone.
  std::vector<Mention> findMentions(const std::set<std::string> &names,
                                    ArrayRef<const SourceFile *> definitions,
                                    bool isAggregate) const;

private:
  struct Use {
    Position position;
    std::vector<DeclaredName> declared;
  };

  static void readUses(const SourceFile &file, llvm::StringMap<std::vector<Use>> &wanted,
                       bool areTypes);

  std::vector<const SourceFile *> files;
  llvm::StringMap<std::vector<Use>> typeUses;   // and those of macros
  llvm::StringMap<std::vector<Use>> objectUses; // only those that a list follows
};

} // namespace cachefrag

#endif

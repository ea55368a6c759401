// The #if blocks of a file, and what makes the preprocessor take one of their branches.
#ifndef CF_APPLY_TEXT_CONDITIONS_H
#define CF_APPLY_TEXT_CONDITIONS_H

#include "text/source_file.h"

namespace cachefrag {

struct IfBlock {
  const SourceFile *file = nullptr;
  std::vector<const Token *> directives; // the #if, each #elif and #else, and the #endif

  size_t branchCount() const { return directives.size() - 1; }
  // The text between two of its directives.
  Range branch(size_t index) const;
  Range whole() const;
  bool hasElse() const;
};

// A branch of a block. Where the block has no #else, the index after the last means "none of them".
struct Branch {
  IfBlock block;
  size_t index = 0;

  Range text() const { return block.branch(index); }
  // `#if 0` makes a comment of it.
  bool isNeverTaken() const;
  // The directives, one to a line, that open a new block under the same condition.
  std::vector<std::string> guard() const;
  // The -D and -U flags that are likely to select it. Only a parse can tell whether they do.
  std::vector<std::string> flags() const;
};

// Those that lie wholly in the range, each before the ones inside it.
std::vector<IfBlock> findIfBlocks(const SourceFile &file, Range range);

// Outermost first.
std::vector<Branch> branchesAround(Position position);

// Whether the range holds more than comments and directives.
bool hasCode(const SourceFile &file, Range range);

} // namespace cachefrag

#endif

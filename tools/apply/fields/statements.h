// Cuts a struct's body into the stretches of text that can only move whole.
#ifndef CF_APPLY_FIELDS_STATEMENTS_H
#define CF_APPLY_FIELDS_STATEMENTS_H

#include "parse/facts.h"

#include <optional>

namespace cachefrag {

struct Statement {
  Range code;
  std::vector<const Declaration *> declarations;
};

// Those of the body, or of a branch in it, in order. Comments lie between them, and so do #defines
// that the body does not use. Nothing if an #if block is only partly inside the range.
std::optional<std::vector<Statement>> cutStatements(const Layout &layout, Range range);

// Whether the condition of an #if or #elif in the range names the macro.
bool isTested(const SourceFile &file, Range range, StringRef macro);

// The semicolon after the struct and any around it, or the comment beside that. Null if a macro
// holds it.
const Token *endOfDefinition(const Layout &layout);

std::vector<uint32_t> membersIn(const Layout &layout, Range range);

inline Range bodyOf(const Layout &layout) {
  return {layout.key.definition.file->tokenAt(layout.key.definition.offset)->end,
          layout.closingBrace};
}

} // namespace cachefrag

#endif

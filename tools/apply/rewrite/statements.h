// Cuts a struct's body into the stretches of text that can only move whole.
#ifndef CF_APPLY_REWRITE_STATEMENTS_H
#define CF_APPLY_REWRITE_STATEMENTS_H

#include "parse/facts.h"

#include <optional>

namespace cachefrag {

struct Statement {
  Range code;
  std::vector<const Declaration *> declarations;
};

// In order. Comments lie between them, and so do #defines that the body does not use. Nothing if an
// #if block is only partly inside the body.
std::optional<std::vector<Statement>> cutStatements(const Layout &layout);

// "if" for `# if`, and so on; nothing unless the token starts a directive.
StringRef directiveName(const SourceFile &file, const Token &token);

// The macro's name if the token starts a #define, or else nothing.
StringRef definedName(const SourceFile &file, const Token &token);

inline Range bodyOf(const Layout &layout) {
  return {layout.key.definition.file->tokenAt(layout.key.definition.offset)->end,
          layout.closingBrace};
}

} // namespace cachefrag

#endif

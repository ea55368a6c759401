#include "text/directives.h"

namespace cachefrag {

StringRef directiveName(const SourceFile &file, const Token &token) {
  const Token *name = file.nextCode(&token);
  return token.startsDirective && name->inDirective && !name->startsDirective ? name->text : "";
}

StringRef definedName(const SourceFile &file, const Token &token) {
  return token.startsDirective && directiveName(file, token) == "define"
             ? file.nextCode(file.nextCode(&token))->text
             : "";
}

Range withDirective(const Token *token) {
  const Token *last = token;
  while (token->startsDirective && last[1].inDirective && !last[1].startsDirective)
    last++;
  return {token->begin, last->end};
}

} // namespace cachefrag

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

const Token *startOfDirective(const Token *token) {
  while (!token->startsDirective)
    token--;
  return token;
}

const Token *closingBracket(const SourceFile &file, const Token *opening) {
  const Token *token = opening;
  for (int depth = 1; depth > 0 && token != &file.tokens().back();) {
    if (opening->inDirective && (!token[1].inDirective || token[1].startsDirective))
      break;
    token++;
    depth += token->inDirective == opening->inDirective ? token->nesting() : 0;
  }
  return token;
}

} // namespace cachefrag

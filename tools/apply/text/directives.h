// Preprocessor directives, as they are written.
#ifndef CF_APPLY_TEXT_DIRECTIVES_H
#define CF_APPLY_TEXT_DIRECTIVES_H

#include "text/source_file.h"

namespace cachefrag {

// "if" for `# if`, and so on; nothing unless the token starts a directive.
StringRef directiveName(const SourceFile &file, const Token &token);

// The macro's name if the token starts a #define, or else nothing.
StringRef definedName(const SourceFile &file, const Token &token);

// The token's own range, or the whole directive's if it starts one.
Range withDirective(const Token *token);

// The # of the directive that holds the token.
const Token *startOfDirective(const Token *token);

// The partner of an opening bracket. Without one, the last token of its macro or file.
const Token *closingBracket(const SourceFile &file, const Token *opening);

} // namespace cachefrag

#endif

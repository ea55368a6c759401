// Walks one parsed unit for its facts.
#ifndef CF_APPLY_PARSE_SURVEY_H
#define CF_APPLY_PARSE_SURVEY_H

#include "parse/locator.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace cachefrag {

void survey(clang::ASTContext &context, const Interest &interest, Locator &locator,
            UnitFacts &facts);

} // namespace cachefrag

#endif

// Walks one parsed unit for its facts.
#ifndef CF_APPLY_PARSE_COLLECT_FACTS_H
#define CF_APPLY_PARSE_COLLECT_FACTS_H

#include "parse/locator.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace cachefrag {

void collectFacts(clang::ASTContext &context, const WantedStructs &wanted, Locator &locator,
                  UnitFacts &facts);

} // namespace cachefrag

#endif

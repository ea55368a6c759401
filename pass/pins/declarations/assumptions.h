// Pins for what one expression assumes of a struct's size or offsets.
#ifndef CF_PASS_PINS_DECLARATIONS_ASSUMPTIONS_H
#define CF_PASS_PINS_DECLARATIONS_ASSUMPTIONS_H

#include "pins/facts/facts.h"

namespace cachefrag::pins {

// Looks at the statement itself, not at those below it.
void pinAssumptions(FactWriter &facts, const clang::Stmt *statement);

// As `sizeof(T) <= 64` is, which a smaller struct meets too.
bool isSizeLimit(const clang::ASTContext &context, const clang::Stmt *condition);
void pinAssertedOffsets(FactWriter &facts, const clang::Expr *condition);

// Null if it has none.
const clang::FieldDecl *lastField(const clang::RecordDecl *record);

} // namespace cachefrag::pins

#endif

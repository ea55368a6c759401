// Pins for code that computes with the offsets of fields.
#ifndef CF_PASS_FRONTEND_PINS_OFFSETS_H
#define CF_PASS_FRONTEND_PINS_OFFSETS_H

#include "frontend/pins/pin_set.h"
#include "frontend/pins/walker.h"

namespace cachefrag::old_pins {

// The fields that an offsetof names, outermost first, be it built in or spelled `&((T *)0)->f`.
// Empty for any other statement.
llvm::SmallVector<const clang::FieldDecl *, 2> offsetofPath(const clang::Stmt *statement);

// Whether it holds an offsetof or a difference of addresses, and so follows the fields as they
// move.
bool measuresFields(const clang::Expr *expression);

// The record whose size the statement takes, or null.
const clang::RecordDecl *measuredRecord(const Layouts &layouts, const clang::Stmt *statement);

void pinOffsetArithmetic(PinSet &pins, const clang::Stmt *statement, const Position &position);

} // namespace cachefrag::old_pins

#endif

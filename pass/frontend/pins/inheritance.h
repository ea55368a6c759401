// Pins for C's kind of inheritance where no cast shows it, because a container, a callback or
// another unit lies between the struct that goes into void * and the struct that comes out.
#ifndef CF_PASS_FRONTEND_PINS_INHERITANCE_H
#define CF_PASS_FRONTEND_PINS_INHERITANCE_H

#include "frontend/pins/calls.h"
#include "frontend/pins/pin_set.h"
#include "frontend/pins/walker.h"

namespace cachefrag::pins {

class InheritanceRules {
public:
  explicit InheritanceRules(PinSet &pins) : pins(pins), layouts(pins.layouts) {}

  void visitStatement(const clang::Stmt *statement, const Position &position);
  void visitCall(const Call &call);
  void finish(llvm::ArrayRef<const clang::RecordDecl *> records);

private:
  using Sightings = llvm::DenseMap<const clang::RecordDecl *, clang::SourceLocation>;

  void visitStepBack(const clang::BinaryOperator *step, const Position &position);
  void pinFunctionCast(const clang::CastExpr *cast);
  void pinFirstMembers(const clang::RecordDecl *record);
  void pinRepeatedFields(llvm::ArrayRef<const clang::RecordDecl *> records);
  // Where the record goes into void * or comes out of it; invalid if it does neither.
  clang::SourceLocation passage(const clang::RecordDecl *record) const;

  PinSet &pins;
  Layouts &layouts;
  Sightings erased, recovered, freed; // to void *, from void *, and given to a deallocator
  Sightings steppedBackFrom;
  llvm::DenseSet<const clang::ValueDecl *> addressedFields;
  llvm::DenseMap<const clang::FieldDecl *, clang::SourceLocation> measuredFields; // by offsetof
};

} // namespace cachefrag::pins

#endif

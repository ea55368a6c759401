// Pins for C's kind of inheritance where no cast shows it, because a container, a callback or
// another unit lies between the struct that goes into void * and the struct that comes out.
#ifndef CF_PASS_FRONTEND_PINS_INHERITANCE_H
#define CF_PASS_FRONTEND_PINS_INHERITANCE_H

#include "frontend/pins/calls.h"
#include "frontend/pins/pin_set.h"
#include "frontend/pins/walker.h"

#include <deque>

namespace cachefrag::old_pins {

class InheritanceRules {
public:
  explicit InheritanceRules(PinSet &pins) : pins(pins), layouts(pins.layouts) {}

  void visitStatement(const clang::Stmt *statement, const Position &position);
  void visitCall(const Call &call);
  void finish(llvm::ArrayRef<const clang::RecordDecl *> records);

private:
  using Sightings = llvm::DenseMap<const clang::RecordDecl *, clang::SourceLocation>;

  // The records that begin with the same fields, by name, offset and size: a node of a trie.
  struct Start {
    std::map<std::tuple<llvm::StringRef, uint64_t, uint64_t>, Start *> longer;
    const clang::RecordDecl *whole = nullptr;   // one that has these fields and no more
    const clang::FieldDecl *measured = nullptr; // a last field that follows, if offsetof names it
    llvm::SmallVector<const clang::RecordDecl *, 2> throughVoid; // up to two
  };

  void visitStepBack(const clang::BinaryOperator *step, const Position &position);
  void pinFunctionCast(const clang::CastExpr *cast);
  void pinFirstMembers(const clang::RecordDecl *record);
  // One for each of the record's first fields, in order.
  llvm::SmallVector<Start *> startsOf(const clang::RecordDecl *record);
  void addStarts(const clang::RecordDecl *record);
  void pinSharedStart(const clang::RecordDecl *record, const Start &start,
                      const clang::FieldDecl *last);
  // Where the record goes into void * or comes out of it; invalid if it does neither.
  clang::SourceLocation passage(const clang::RecordDecl *record) const;

  PinSet &pins;
  Layouts &layouts;
  Sightings erased, recovered, freed; // to void *, from void *, and given to a deallocator
  Sightings steppedBackFrom;
  std::deque<Start> starts{1};
  llvm::DenseSet<const clang::ValueDecl *> addressedFields;
  llvm::DenseMap<const clang::FieldDecl *, clang::SourceLocation> measuredFields; // by offsetof
};

} // namespace cachefrag::old_pins

#endif

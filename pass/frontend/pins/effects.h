// What evaluating an expression may change or depend on, to tell whether two may swap places.
#ifndef CF_PASS_FRONTEND_PINS_EFFECTS_H
#define CF_PASS_FRONTEND_PINS_EFFECTS_H

#include "frontend/pins/calls.h"

#include "llvm/ADT/SetVector.h"

namespace cachefrag::old_pins {

// Allocating and freeing memory are no effects. A variable stands for all that is reached from it.
struct Effects {
  using Variables = llvm::SmallSetVector<const clang::ValueDecl *, 4>;

  Variables reads, writes; // variables, and fields of `this`
  bool usesThis = false;   // as a whole
  bool writesThis = false;
  bool isOpaque = false; // it may do anything, I/O included

  bool changesAnything() const { return isOpaque || writesThis || !writes.empty(); }
  bool conflictsWith(const Effects &other) const;
};

class EffectFinder {
public:
  explicit EffectFinder(Layouts &layouts) : layouts(layouts) {}

  Effects of(const clang::Stmt *statement);
  // Whether destroying an object of the type does more than give back memory.
  bool hasVisibleDestructor(clang::QualType type);

private:
  const Effects &ofBody(const clang::FunctionDecl *function);
  void addStatement(Effects &effects, const clang::Stmt *statement);
  void addCall(Effects &effects, const Call &call);
  void addLibraryCall(Effects &effects, const Call &call, const clang::Expr *object);
  bool hasVisibleConstructor(clang::QualType type);

  Layouts &layouts;
  std::map<const clang::FunctionDecl *, Effects> bodies;
  llvm::DenseMap<const clang::RecordDecl *, bool> destructors;
  unsigned callDepth = 0;
};

} // namespace cachefrag::old_pins

#endif

// Says which memory an expression refers or points to, as a set of cf_place_bit
// (cachefrag_order_facts.h).
#ifndef CF_PASS_PINS_ORDER_PLACES_H
#define CF_PASS_PINS_ORDER_PLACES_H

#include "pins/order/variables.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cachefrag::pins {

using Places = uint64_t;
using FieldPath = llvm::SmallVector<const clang::FieldDecl *, 2>; // the innermost comes first

// A variable that the program can change, and that outlives calls.
bool isChangingGlobal(const clang::ValueDecl *declaration);

// The objects that the steps of one sequence name.
class NamedPlaces {
public:
  struct Place {
    const clang::Decl *root; // a variable; a method for its `this`; null for the object being built
    bool isPointee;          // it is what the root refers or points to
    bool isExposed;          // other pointers may lead to it
    FieldPath path;
    clang::QualType type;
  };

  Places add(const Place &place);
  // For each bit, the other places that it may share memory with.
  std::array<Places, 64> overlaps() const;

private:
  std::vector<Place> places;
};

class PlaceFinder {
public:
  // What `this` means: the object of the function, the one that the sequence builds, or a new one.
  enum class This { Argument, Built, Fresh };

  // With `named`, the places are those of a step. Without, they are those of a routine.
  explicit PlaceFinder(const VariableUses &uses, NamedPlaces *named = nullptr)
      : uses(uses), named(named) {}

  // Where an lvalue lies, or where a pointer-like value leads. Nowhere for other values, and null.
  Places of(const clang::Expr *expression, const FieldPath &path = {});
  // Where a pointer-like lvalue leads. For anything else, the same as `of`.
  Places behind(const clang::Expr *expression, const FieldPath &path = {});

  const VariableUses &uses;
  This thisMeans = This::Argument;
  const clang::VarDecl *builtVariable = nullptr; // that a list initialises
  // The globals that were met by name, which are in no set.
  llvm::SmallVector<const clang::VarDecl *> globals;

private:
  Places ofThis(const FieldPath &path);
  Places ofVariable(const clang::Expr *mention, const FieldPath &path);
  Places ofField(const clang::MemberExpr *member, const clang::FieldDecl *field, FieldPath path);
  Places ofOperator(const clang::Expr *expression, const FieldPath &path);
  Places ofResult(const clang::Expr *expression, const Invocation &call, const FieldPath &path);
  Places behindVariable(const clang::ValueDecl *variable, const FieldPath &path);

  NamedPlaces *named;
  llvm::SmallPtrSet<const clang::ValueDecl *, 8> followed;
  unsigned depth = 0;
};

} // namespace cachefrag::pins

#endif

// Works out what evaluating code does, and writes that as routines and invocations.
//
// A callee whose effects this unit knows in full is folded into its callers. The others stay
// invocations, for runtime/pins/order to follow.
#ifndef CF_PASS_PINS_ORDER_EFFECTS_H
#define CF_PASS_PINS_ORDER_EFFECTS_H

#include "pins/facts/facts.h"
#include "pins/order/places.h"
#include "llvm/ADT/MapVector.h"

namespace cachefrag::pins {

// A cf_routine_kind, with its FunctionDecl as a number or with its hash.
using RoutineName = std::pair<unsigned, uint64_t>;

RoutineName routineName(cf_routine_kind kind, const clang::FunctionDecl *function);
RoutineName globalRoutine(cf_routine_kind kind, const clang::VarDecl *variable);
RoutineName pointerRoutine(clang::QualType function);
RoutineName releaseRoutine(const clang::RecordDecl *holder);

struct Effects {
  struct Callee {
    uint64_t flags = 0; // cf_invocation_flag
    llvm::SmallVector<Places, 4> arguments;
  };

  cf_effects own{};
  llvm::MapVector<RoutineName, Callee> callees;

  bool isEmpty() const { return !own.flags && !own.reads && !own.writes && callees.empty(); }
  // Repeated calls of a routine count as one, with all their arguments.
  void invoke(RoutineName routine, llvm::ArrayRef<Places> arguments = {}, uint64_t flags = 0);
};

class Routines {
public:
  explicit Routines(FactWriter &facts) : facts(facts) {}

  const VariableUses &usesIn(const clang::Decl *owner);

  // These add to `effects`. The second takes all arguments to lie at `arguments`.
  void addStatement(Effects &effects, PlaceFinder &places, const clang::Stmt *root);
  void addUnwrittenCall(Effects &effects, const Invocation &call, Places object, Places arguments);

  // Writes a row that ends in the effects, and their invocations.
  void write(unsigned kind, uint64_t first, uint64_t second, const Effects &effects);
  void write(RoutineName routine, const Effects &effects);
  // Has `finish` write the function's routine, along with those of all that written rows invoke.
  void want(const clang::FunctionDecl *function) { wanted.insert(function->getCanonicalDecl()); }
  void finish();

  FactWriter &facts;

private:
  friend class EffectWalker;

  // Null while it is being worked out, or if that would nest too deeply.
  const Effects *ofBody(const clang::FunctionDecl *function);
  void addCall(Effects &effects, const Invocation &call, llvm::ArrayRef<Places> arguments,
               uint64_t flags = 0);
  void addLibraryWork(Effects &effects, const Invocation &call, Places changed, Places all);
  void addHiddenWork(Effects &effects, const Invocation &call, Places changed);
  uint64_t numberOf(RoutineName routine);

  LibraryCallees libraryCallees;
  std::map<const clang::Decl *, VariableUses> uses;
  std::map<const clang::FunctionDecl *, std::optional<Effects>> bodies;
  llvm::SetVector<const clang::FunctionDecl *> wanted;
  unsigned depth = 0;
};

} // namespace cachefrag::pins

#endif

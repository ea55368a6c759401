// Calls that count as what they do to their arguments' memory, not as an escape of its address.
#ifndef CF_PASS_FRONTEND_LIBRARY_CALLS_H
#define CF_PASS_FRONTEND_LIBRARY_CALLS_H

#include "frontend/catalogue.h"

#include <array>

namespace clang {
class AtomicExpr;
class CXXMethodDecl;
} // namespace clang

namespace cachefrag {

struct CallEffects {
  // On what the first two arguments point or refer to.
  std::array<UseKinds, 2> arguments = {Escape, Escape};
  // For memcpy and its like, the argument that gives the size.
  std::optional<unsigned> sizeArgument;
};

CallEffects effectsOfFunction(const clang::FunctionDecl *function);

// On the object for which it is called.
UseKinds effectOfMethod(const clang::CXXMethodDecl *method);

UseKinds effectOfAtomic(const clang::AtomicExpr *operation);

// Whether it is a copy or move constructor or assignment that the compiler writes.
bool copiesWholeObject(const clang::FunctionDecl *function);

// Whether its arguments are only inspected, never evaluated.
bool onlyInspectsArguments(const clang::FunctionDecl *function);

} // namespace cachefrag

#endif

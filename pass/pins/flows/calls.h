// The flows of a call: into the program's own functions, through pointers, and into libraries.
#ifndef CF_PASS_PINS_FLOWS_CALLS_H
#define CF_PASS_PINS_FLOWS_CALLS_H

#include "pins/flows/conversions.h"
#include "pins/flows/library.h"
#include "pins/flows/unseen.h"

namespace cachefrag::pins {

struct Call {
  const clang::FunctionDecl *callee;
  llvm::SmallVector<Operand, 4> arguments; // one that is bound to a reference has that type
  Operand object;                          // of a member function; its type is null without one
  clang::QualType resultType;
  bool isOnlyTested = false; // the result is only compared with zero
};

// An empty one where there is none.
const Operand &argumentAt(const Call &call, int index);

// The function that `f` or `&f` names, behind any casts; else null.
const clang::FunctionDecl *namedFunction(const clang::Expr *expression);

class Calls {
public:
  Calls(Nodes &nodes, Conversions &conversions, Unseen &unseen)
      : nodes(nodes), conversions(conversions), unseen(unseen), context(nodes.facts.context) {}

  Value direct(const Call &call);
  // All functions of one type whose address is taken share their parameters and result.
  Value indirect(const clang::FunctionType *type, llvm::ArrayRef<Operand> arguments);
  // Calls through pointers of `type` may reach the function, or else those of `targetType`.
  void connect(const clang::FunctionType *type, const clang::FunctionDecl *function,
               const clang::FunctionType *targetType = nullptr);
  // For an atomic operation, which stores the others and returns what was there.
  Value exchange(const Operand &pointer, llvm::ArrayRef<Operand> others,
                 clang::QualType resultType);

private:
  void usePointees(const Call &call);
  Value ordinary(const Call &call);
  Value asVariadic(const Operand &argument);
  Value library(const Call &call, const LibraryFunction &function);
  Value typedLibrary(const Call &call, const LibraryFunction &function);
  void addFormatted(const Operand &argument, llvm::StringRef name);
  void useBytes(const Call &call, const LibraryFunction &function, cf_use_of_bytes kind,
                const Value &data);
  void useAllBytes(const Call &call, const LibraryFunction &function, cf_use_of_bytes kind);
  void usePair(const Call &call, const LibraryFunction &function, cf_use_of_bytes kind);
  void useAllocatedSizes(const Call &call);
  Value remember(const Call &call);
  bool mapsAFile(const Call &call) const;
  // Says whether the call has a function among its arguments.
  bool callBack(const Call &call, llvm::ArrayRef<Operand> with, bool isInOrder);
  Value standard(const Call &call);
  Value addSmartPointers(const Call &call, llvm::StringRef name);
  void callFromLibrary(clang::QualType callable, const clang::Expr *expression,
                       llvm::function_ref<Value()> data);
  void addStandardCallbacks(const Call &call);
  void addStandardRanges(const Call &call, llvm::StringRef name);

  Nodes &nodes;
  Conversions &conversions;
  Unseen &unseen;
  const clang::ASTContext &context;
};

} // namespace cachefrag::pins

#endif

// Finds where a struct's type meets its memory, and marks those places for the census of the heap:
//
//   new node   new node[n]                 the expression names the type
//   xmalloc(n * sizeof(struct node))       a call that returns a pointer is given its size
//   (struct node *)malloc(bytes)           an allocator's result is converted
//
// The second covers wrappers, arenas and std::allocator. The runtime tells them apart.
#ifndef CF_PASS_FRONTEND_ALLOCATIONS_H
#define CF_PASS_FRONTEND_ALLOCATIONS_H

#include "frontend/catalogue.h"
#include "frontend/mark_builder.h"

namespace cachefrag {

// For the code of one function.
class AllocationFinder {
public:
  // What a function gives its own integer variables, and whether it adds that to them.
  using Assignments = llvm::DenseMap<const clang::ValueDecl *,
                                     llvm::SmallVector<std::pair<const clang::Expr *, bool>, 2>>;

  AllocationFinder(clang::ASTContext &context, Catalogue &catalogue, MarkBuilder &builder)
      : context(context), catalogue(catalogue), builder(builder) {}

  // Call it for each node, parents first.
  void note(Slot slot);

  // Marks what was noted. Nothing inside the marked expressions can be marked afterwards.
  void markAll(llvm::StringRef function);

private:
  void markCall(Slot slot, llvm::StringRef function);
  void markNew(Slot slot, llvm::StringRef function);
  void mark(Slot slot, AllocationSite site, uint64_t constantFactor, llvm::ArrayRef<Slot> factors);

  clang::ASTContext &context;
  Catalogue &catalogue;
  MarkBuilder &builder;
  std::vector<Slot> candidates;
  llvm::DenseMap<const clang::Expr *, clang::QualType> convertedTo;
  llvm::DenseSet<const clang::Expr *> tailCalls;
  Assignments assignments;
};

} // namespace cachefrag

#endif

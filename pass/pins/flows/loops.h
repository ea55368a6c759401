// What a loop tells of the accesses inside it.
#ifndef CF_PASS_PINS_FLOWS_LOOPS_H
#define CF_PASS_PINS_FLOWS_LOOPS_H

#include "pins/facts/types.h"

namespace cachefrag::pins {

struct Loop {
  const clang::Stmt *statement;
  // The variables and fields that its condition reads, and the constant that it compares with, or
  // 0.
  llvm::SmallVector<const clang::ValueDecl *, 2> bounds;
  uint64_t constantBound = 0;
  // It only copies, swaps or fills, as memcpy and memset do, and so gives no element a meaning.
  bool onlyMoves = false;
};

std::optional<Loop> loopOf(const clang::ASTContext &context, const clang::Stmt *statement);

} // namespace cachefrag::pins

#endif

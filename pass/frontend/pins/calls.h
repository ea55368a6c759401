// What a call does with the bytes that it is pointed at, as far as its name tells.
#ifndef CF_PASS_FRONTEND_PINS_CALLS_H
#define CF_PASS_FRONTEND_PINS_CALLS_H

#include "frontend/pins/layout.h"

namespace cachefrag::old_pins {

// A call of a function, a method or a constructor.
struct Call {
  enum Role {
    Seen,     // its body is in the user's code, and tells the rest
    Unseen,   // nothing is known
    Harmless, // treats objects as opaque wholes
    Transfer, // moves bytes into or out of the process
    Map,      // returns the bytes of a file or of shared memory
    Copy,     // between its first two arguments
    Compare,  // its first two arguments
    Fill,     // its first argument
    Search,   // its first argument
  };

  static std::optional<Call> of(const clang::Stmt *statement, const Layouts &layouts);

  // The argument that counts the bytes of the pointer argument at `index`, or null.
  const clang::Expr *sizeOf(size_t index) const;
  bool allocates() const;
  bool frees() const;
  // Whether the name speaks of I/O, hashing or encoding.
  bool suggestsBytes() const;

  const clang::Expr *expression;
  const clang::FunctionDecl *callee; // the definition if there is one; null for an indirect call
  llvm::StringRef name;              // without the decoration of built-in and fortified variants
  llvm::ArrayRef<const clang::Expr *> arguments; // without a method's object
  Role role;
};

} // namespace cachefrag::old_pins

#endif

// What the functions of the C library, and a few well-known others, do with the memory that they
// are given. Every function that is not here, and that no unit defines, is a doubt.
#ifndef CF_PASS_PINS_FLOWS_LIBRARY_H
#define CF_PASS_PINS_FLOWS_LIBRARY_H

#include "pins/facts/types.h"

namespace cachefrag::pins {

struct LibraryFunction {
  enum Role {
    // Takes `char *` for a string, `data` for `count` objects of its declared type, and any other
    // pointer for one.
    Typed,
    Harmless, // may return its first argument
    Transfer, // moves `data` into or out of the process; every pointer, if there is no `data`
    Examine,
    Copy, // between its first two arguments
    Compare,
    Fill,
    Allocate,
    Reallocate,
    Free,
    Map,
    Lookup, // returns memory of code that cannot be seen
    Sort,   // calls back with two elements of `data`
    Search, // calls back with its first argument and an element of `data`
    Atomic,
    Remember, // gives back later what it was given, as a thread's specific data
  };
  static constexpr int None = -1;

  Role role;
  llvm::StringRef name; // without the decorations of builtins and fortified versions
  // Arguments. The length in bytes is the product of the last two.
  int data = None, length = None, count = None;
};

std::optional<LibraryFunction> findLibraryFunction(const clang::FunctionDecl *function);

} // namespace cachefrag::pins

#endif

// Sorts types by what their values can carry: an address, a size or an offset.
#ifndef CF_PASS_PINS_FLOWS_CARRIERS_H
#define CF_PASS_PINS_FLOWS_CARRIERS_H

#include "pins/facts/types.h"

namespace cachefrag::pins {

// Arrays and references count as pointers.
struct Carrier {
  enum Kind {
    Nothing,
    Number,
    ToVoid,
    ToBytes,
    ToScalars, // pointers included, but for those to structs
    ToStruct,
    ToStructPointers,
    ToFunction,
    // A class of the standard library that holds bytes or untyped pointers, as std::string and
    // std::vector<void *> do. An object of it counts as the pointer to what it holds.
    Container,
  };

  Kind kind = Nothing;
  clang::QualType pointee;
  const clang::RecordDecl *record = nullptr; // perhaps without a definition

  explicit operator bool() const { return kind != Nothing && kind != ToFunction; }
  bool isPointer() const { return kind >= ToVoid && kind <= ToStructPointers; }
  bool isUntyped() const { return kind == ToVoid || kind == ToBytes; }
};

Carrier carrierOf(const clang::ASTContext &context, clang::QualType type);

// Null unless the type is a function's, or points to one.
const clang::FunctionType *functionBehind(clang::QualType type);
// Empty without a prototype.
llvm::ArrayRef<clang::QualType> parametersOf(const clang::FunctionType *type);

// The same for all function types that a call through a pointer could mix up.
std::string signatureOf(const clang::ASTContext &context, const clang::FunctionType *type);

} // namespace cachefrag::pins

#endif

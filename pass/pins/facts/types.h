// Questions about types, constants and names that several kinds of fact ask.
#ifndef CF_PASS_PINS_FACTS_TYPES_H
#define CF_PASS_PINS_FACTS_TYPES_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

#include <optional>

namespace cachefrag::pins {

constexpr uint64_t BitsPerByte = 8;

// Canonical, and without qualifiers or _Atomic.
clang::QualType plainType(clang::QualType type);
// Null unless the type is a record that has a layout.
const clang::RecordDecl *definitionOf(clang::QualType type);
clang::QualType typeOf(const clang::RecordDecl *record);
bool isByte(clang::QualType type);
// 0 for a type that has no size.
uint64_t sizeBytes(const clang::ASTContext &context, clang::QualType type);
// From the start of the nearest record that is not an anonymous member.
uint64_t offsetBits(const clang::FieldDecl *field);

bool isInSystemHeader(const clang::Decl *declaration);
// In namespace std, however deeply, or in one of its implementation's own.
bool isInStandardLibrary(const clang::Decl *declaration);

// The fields in `&base->a.b`, or in `base->a.array`, outermost first, behind any casts. `base` is
// set to what they start from.
llvm::SmallVector<const clang::FieldDecl *, 2> addressedFields(const clang::Expr *address,
                                                               const clang::Expr *&base);
// The fields that offsetof names, also where it is written as `&((T *)0)->field`.
llvm::SmallVector<const clang::FieldDecl *, 2> fieldsOfOffset(const clang::ASTContext &context,
                                                              const clang::Expr *expression);
// The struct whose sizeof this is, or that of whose array; else null.
const clang::RecordDecl *measuredRecord(const clang::ASTContext &context,
                                        const clang::Stmt *statement);

// The value of an integer expression, if it is constant.
std::optional<int64_t> constantValue(const clang::ASTContext &context,
                                     const clang::Expr *expression);

// Empty for an operator, a constructor or null.
llvm::StringRef identifierOf(const clang::NamedDecl *declaration);
// A record's name, the same in every unit, whether that defines it or not.
std::string nameOf(const clang::RecordDecl *record);

} // namespace cachefrag::pins

#endif

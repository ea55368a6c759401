// Where the walk over a unit stands, and the questions that all of its readers ask.
#ifndef CF_APPLY_USES_CONTEXT_H
#define CF_APPLY_USES_CONTEXT_H

#include "parse/definitions.h"
#include "pins/facts/types.h"
#include "uses/uses.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

namespace cachefrag {

// One of the structs that were asked for.
struct Subject {
  const clang::RecordDecl *record;
  const Layout *layout;
  const std::set<std::string> *fields;
  Uses *uses;

  // Such an object works without a constructor and leaks nothing without a destructor, so a program
  // may well skip them.
  bool needsNoDestructor() const {
    const auto *cxx = llvm::dyn_cast<clang::CXXRecordDecl>(record);
    return !cxx || cxx->hasTrivialDestructor();
  }
};

class UseContext {
public:
  UseContext(clang::ASTContext &ast, Locator &locator, Definitions &definitions, UnitUses &unit)
      : ast(ast), locator(locator), definitions(definitions), unit(unit) {}

  // Each gives null for other types.
  const Subject *find(const clang::RecordDecl *record) const;
  const Subject *find(clang::QualType type) const;
  const Subject *pointedTo(clang::QualType type) const;
  // Through any pointers, references, arrays and results.
  const Subject *reachedFrom(clang::QualType type) const;
  // The one that has this field, if its uses were asked for.
  const Subject *ownerOf(const clang::Decl *field) const;
  // Those that are this type, or its elements, members or bases.
  std::vector<const Subject *> within(clang::QualType type) const;

  void bar(const Subject &subject, unsigned forms, const llvm::Twine &reason,
           clang::SourceLocation location, StringRef field = "") const;
  void barWithin(clang::QualType type, unsigned forms, const llvm::Twine &reason,
                 clang::SourceLocation location) const;

  Span spanOf(clang::SourceRange range) const;
  // Of a node on the path. Parentheses and implicit casts are passed over.
  const clang::Stmt *parentOf(const clang::Stmt *node) const;
  bool isInSizeof() const;
  // A definition that no other file of a program may repeat.
  bool isOnlyDefinition(const clang::FunctionDecl *defined) const;
  bool isInStandardLibrary() const { return outermost && pins::isInStandardLibrary(outermost); }

  clang::ASTContext &ast;
  Locator &locator;
  Definitions &definitions;
  UnitUses &unit;
  std::vector<Subject> subjects;

  std::vector<const clang::Stmt *> path; // down to the node that is being read
  const clang::FunctionDecl *function = nullptr;
  const clang::Decl *outermost = nullptr; // the declaration around it, directly in a namespace
  // Each `sizeof` that belongs to a known call, with the forms of a split that can rewrite it.
  llvm::DenseMap<const clang::Expr *, unsigned> understoodSizes;
};

// Whether the expression, or one inside it, passes the test.
bool hasPart(const clang::Stmt *whole, llvm::function_ref<bool(const clang::Stmt *)> test);

// A `void *` or a pointer to bytes.
bool isUntypedPointer(clang::QualType type);

// The name of the function that is called, if it is the system's or the compiler's.
StringRef libraryCallee(const clang::Stmt *call);

} // namespace cachefrag

#endif

// Questions about types and names that several kinds of pin ask.
#ifndef CF_PASS_FRONTEND_PINS_LAYOUT_H
#define CF_PASS_FRONTEND_PINS_LAYOUT_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cachefrag::old_pins {

constexpr uint64_t BitsPerByte = 8;
constexpr uint64_t AllBits = UINT64_MAX;

// A field or a base class, as it lies directly in a record.
struct Part {
  const clang::FieldDecl *field; // null for a base class
  clang::QualType type;
  uint64_t offsetBits;
  uint64_t sizeBits;

  uint64_t endBits() const { return offsetBits + sizeBits; }
};

// A run of equal scalars, however deeply it is nested.
struct Leaf {
  enum Kind { Integer, Floating, Pointer, Union };

  const clang::FieldDecl *field;
  Kind kind;
  uint64_t offsetBits;
  uint64_t elementBits;
  uint64_t count;

  uint64_t endBits() const { return offsetBits + elementBits * count; }
  bool holdsSame(const Leaf &other) const {
    return kind == Union || other.kind == Union ||
           (kind == other.kind && elementBits == other.elementBits);
  }
};

class Layouts {
public:
  explicit Layouts(const clang::ASTContext &context) : context(context) {}

  // 0 for a type that has no size.
  uint64_t sizeBits(clang::QualType type) const;
  // From the start of the nearest record that is not an anonymous member.
  uint64_t offsetBits(const clang::FieldDecl *field) const;
  // The definition of the record that the type is, or is an array of.
  const clang::RecordDecl *elementRecord(clang::QualType type) const;
  bool isInSystemHeader(const clang::Decl *declaration) const;

  const std::vector<Part> &parts(const clang::RecordDecl *record);
  const std::vector<Leaf> &leaves(clang::QualType type);

  // Addresses mean nothing to another process, so such a type is seldom a file or wire format.
  bool holdsPointers(clang::QualType type);
  // Whether an object of `inner` starts at that offset in `outer`.
  bool embedsAt(clang::QualType outer, uint64_t offsetBits, const clang::RecordDecl *inner);

  const clang::ASTContext &context;

private:
  std::vector<Leaf> findLeaves(clang::QualType type);

  // Entries are read while others are added, so they must not move.
  std::map<const clang::RecordDecl *, std::vector<Part>> knownParts;
  std::map<const clang::Type *, std::vector<Leaf>> knownLeaves;
  llvm::DenseMap<const clang::RecordDecl *, bool> knownPointerHolders;
};

// Null unless the type is a record that has a layout.
const clang::RecordDecl *definitionOf(clang::QualType type);
clang::QualType typeOf(const clang::RecordDecl *record);
bool isByte(clang::QualType type);

// The value of an integer expression, if it is constant.
std::optional<int64_t> constantValue(const clang::ASTContext &context,
                                     const clang::Expr *expression);

// The name for a reason's text.
std::string nameOf(clang::QualType type);
// Empty for an operator, a constructor or null.
llvm::StringRef identifierOf(const clang::NamedDecl *declaration);
// Whether one of the lower-case words is a word of a snake_case or camelCase name.
bool hasWord(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> words);
// Whether one of the fragments occurs anywhere in the name, in either case.
bool hasFragment(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> fragments);

} // namespace cachefrag::old_pins

#endif

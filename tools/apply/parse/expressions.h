// What initialisers give to fields, and what evaluating them does.
#ifndef CF_APPLY_PARSE_EXPRESSIONS_H
#define CF_APPLY_PARSE_EXPRESSIONS_H

#include <cstdint>
#include <map>
#include <set>
#include <vector>

namespace clang {
class ASTContext;
class Expr;
class FieldDecl;
class Stmt;
class VarDecl;
} // namespace clang

namespace cachefrag {

namespace old_pins {
class EffectFinder;
} // namespace old_pins

struct Part {
  const clang::Expr *value;
  const clang::FieldDecl *field; // null for a base or an element
  uint64_t index;                // among the bases or elements
};

// What a list in its semantic form, braced or parenthesised, gives to each part of its object.
std::vector<Part> partsOf(const clang::Expr *list);

class ValueHasher {
public:
  explicit ValueHasher(const clang::ASTContext &context) : context(context) {}

  // Equal for two spellings that give each field the same expression, and 0 where all are zero.
  uint64_t hash(const clang::Stmt *value);

private:
  uint64_t hashList(const clang::Expr *list);

  const clang::ASTContext &context;
  std::map<const clang::Expr *, uint64_t> lists;
};

// For each variable, how many of its uses do more than read or assign it.
using AddressUses = std::map<const clang::VarDecl *, int>;

// Any two places in memory may be the same, unless one is a local variable that shares no address.
class Effects {
public:
  Effects(const clang::Expr *value, const clang::ASTContext &context,
          const AddressUses &addressUses, old_pins::EffectFinder &callees);

  bool canAffectOthers() const { return writesMemory || readsOwnObject || !writtenLocals.empty(); }
  // Whether it matters which of the two is evaluated first.
  bool conflictsWith(const Effects &other) const { return affects(other) || other.affects(*this); }

private:
  bool affects(const Effects &other) const;
  void add(const clang::Stmt *statement);
  void addCall(const clang::Expr *call);
  void addRead(const clang::Expr *place);
  void addWrite(const clang::Expr *place);
  const clang::VarDecl *asUnsharedLocal(const clang::Expr *place) const;

  const clang::ASTContext &context;
  const AddressUses &addressUses;
  old_pins::EffectFinder &callees;
  bool readsMemory = false, writesMemory = false, readsOwnObject = false;
  std::set<const clang::VarDecl *> readLocals, writtenLocals;
};

} // namespace cachefrag

#endif

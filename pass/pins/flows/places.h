// Loading from, storing to, and taking the address of what an expression designates.
#ifndef CF_PASS_PINS_FLOWS_PLACES_H
#define CF_PASS_PINS_FLOWS_PLACES_H

#include "pins/flows/conversions.h"
#include "pins/flows/loops.h"

namespace cachefrag::pins {

// A variable or a field, or else whatever `pointer` points to.
struct Place {
  const clang::ValueDecl *named = nullptr;
  const clang::MemberExpr *member = nullptr; // that names the field
  Value pointer;
  Value array; // `pointer` before a subscript was added

  static Place at(Value pointer, Value array = {}) {
    return {nullptr, nullptr, std::move(pointer), std::move(array)};
  }
};

// In place of a size that is passed with a member's address: the call is given a variable.
constexpr uint64_t VariableBytes = UINT64_MAX;

class Places {
public:
  Places(Nodes &nodes, Conversions &conversions)
      : nodes(nodes), conversions(conversions), context(nodes.facts.context) {}

  void startFunction(const clang::FunctionDecl *function);
  void enterLoop(Loop loop) { loops.push_back({std::move(loop), {}, {}}); }
  // `condition` is the value of the loop's condition. Does nothing for another statement.
  void leaveLoop(const clang::Stmt *statement, const Value &condition);
  bool isInLoop(const clang::Stmt *statement) const {
    return !loops.empty() && loops.back().loop.statement == statement;
  }

  // A reference designates what it is bound to.
  Place of(const clang::ValueDecl *declaration, const clang::MemberExpr *member = nullptr);
  Value load(const Place &place, clang::QualType type);
  void store(const Place &place, clang::QualType type, const Value &value);
  // Also binds a reference, where `store` would assign to what it is bound to.
  void initialize(const clang::ValueDecl *declaration, const Value &value);
  // `isPlain` says that no `&` or cast asks for it. `passedBytes` is as for Conversions::convert.
  Value address(const Place &place, clang::QualType type, bool isPlain, uint64_t passedBytes = 0);

private:
  struct OpenLoop {
    Loop loop;
    Value moved; // the pointers through which it moves elements
    clang::QualType element;
  };

  void access(const Place &place, clang::QualType type, cf_use_of_bytes kind);
  void useInSystemStruct(const clang::ValueDecl *declaration, const Value &value);
  void addMemberAddresses(const clang::MemberExpr *member, bool isPlain, uint64_t passedBytes,
                          Value &value);
  void describe(const clang::FieldDecl *field);

  Nodes &nodes;
  Conversions &conversions;
  const clang::ASTContext &context;
  Value integerParameters;
  std::vector<OpenLoop> loops;
  llvm::DenseSet<const clang::Decl *> described;
};

} // namespace cachefrag::pins

#endif

// Works out the value of each expression in a body, children first, and records its flows.
#ifndef CF_PASS_PINS_FLOWS_EXPRESSIONS_H
#define CF_PASS_PINS_FLOWS_EXPRESSIONS_H

#include "pins/flows/calls.h"
#include "pins/flows/places.h"

namespace cachefrag::pins {

class Expressions {
public:
  Expressions(Nodes &nodes, Unseen &unseen)
      : nodes(nodes), unseen(unseen), context(nodes.facts.context), conversions(nodes),
        places(nodes, conversions), calls(nodes, conversions, unseen) {}

  void addFunction(const clang::FunctionDecl *function);
  void addGlobal(const clang::VarDecl *variable);

private:
  // A glvalue has a place, and any other expression a value.
  struct Meaning {
    Value value;
    Place place = {};
  };

  void walk(const clang::Stmt *root);
  void addChildren(const clang::Stmt *statement, llvm::SmallVectorImpl<const clang::Stmt *> &out);
  void finishStatement(const clang::Stmt *statement);
  void initialize(const clang::VarDecl *variable);
  void addCleanup(const clang::VarDecl *variable);
  void addAssembly(const clang::GCCAsmStmt *assembly);

  Meaning evaluate(const clang::Expr *expression);
  Meaning evaluateOther(const clang::Expr *expression);
  Meaning evaluateParts(const clang::Expr *expression);
  Meaning evaluateName(const clang::DeclRefExpr *reference);
  Value evaluateLoad(const Place &place, clang::QualType type);
  Meaning evaluateCast(const clang::CastExpr *cast);
  Value convertAddress(const clang::CastExpr *cast, const Value &address);
  Meaning evaluateUnary(const clang::UnaryOperator *unary);
  Meaning evaluateBinary(const clang::BinaryOperator *binary);
  Value subtractAddress(const Operand &one, const Operand &other, bool becomesPointer);
  Value evaluateArithmetic(const clang::BinaryOperator *binary, const Value &left);
  void addPlacesInArray(const clang::BinaryOperator *binary);
  Value evaluateDistance(const clang::Expr *to, const clang::Expr *from);
  Value combineNumbers(clang::BinaryOperatorKind kind, const Operand &one, const Operand &other);
  Value evaluateCall(const clang::CallExpr *call);
  Value evaluateList(const clang::Expr *list);
  Value evaluateNew(const clang::CXXNewExpr *allocation);
  Value takeVariadic(clang::QualType type);
  Value sizeOf(const clang::RecordDecl *record);
  Value offsetsOf(llvm::ArrayRef<const clang::FieldDecl *> fields);

  const Meaning &meaningOf(const clang::Stmt *statement) const;
  // For a glvalue, its address: that is what a reference holds.
  Value valueOf(const clang::Expr *expression);
  Operand operandOf(const clang::Expr *expression);
  // The nearest enclosing statement that is no parenthesis, nor a cast if those are skipped.
  const clang::Stmt *parent(bool skipsCasts) const;
  // The size that the enclosing call is given beside this address, or 0.
  uint64_t passedBytes(const clang::Expr *address) const;

  Nodes &nodes;
  Unseen &unseen;
  const clang::ASTContext &context;
  Conversions conversions;
  Places places;
  Calls calls;
  const clang::FunctionDecl *function = nullptr;
  Node result = 0;
  llvm::DenseMap<const clang::Stmt *, Meaning> meanings;
  llvm::SmallVector<const clang::Stmt *, 32> path; // from the root to the current one's parent
  llvm::DenseSet<std::pair<const void *, const void *>> connected;
};

} // namespace cachefrag::pins

#endif

#include "pins/order/positions.h"

#include "pins/order/calls.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// The program's own fields that the expression names.
SmallVector<const FieldDecl *> fieldsWithin(const Expr *expression) {
  SmallVector<const FieldDecl *> fields;
  forEachWithin(expression, [&](const Stmt *part) {
    const auto *member = dyn_cast<MemberExpr>(part);
    const auto *field = member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
    if (field && isDescribable(field->getParent()) && !isInSystemHeader(field))
      fields.push_back(field);
    return true;
  });
  return fields;
}

class PositionFinder {
public:
  explicit PositionFinder(FactWriter &facts) : facts(facts) {}

  // Also scans what it reaches in system headers, and blames the program's own call for that.
  void scan(const Decl *owner) {
    if (!scanned.insert(owner).second)
      return;
    pending.push_back({owner, {}, {}});
    while (!pending.empty()) {
      code = pending.pop_back_val();
      auto visit = [&](const Stmt *statement) { return visitStatement(statement); };
      if (const auto *variable = dyn_cast<VarDecl>(code.declaration))
        forEachWithin(variable->getInit(), visit);
      else
        forEachWithin(cast<FunctionDecl>(code.declaration), visit);
    }
  }

  void visitDeclaration(const Decl *declaration, SourceLocation location) {
    const auto *function = dyn_cast<FunctionDecl>(declaration);
    if (function && function->isDefaulted() && function->getOverloadedOperator() == OO_Spaceship)
      pinWhole(function->parameters().back()->getType(),
               "a defaulted <=> compares the members in their order", location);
    // A tuple-like class is taken apart by its own `get`.
    const auto *binding = dyn_cast<DecompositionDecl>(declaration);
    const auto *member = binding && !binding->bindings().empty()
                             ? dyn_cast_or_null<MemberExpr>(binding->bindings()[0]->getBinding())
                             : nullptr;
    if (const auto *field = member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr)
      pinWhole(typeOf(field->getParent()), "a structured binding names the members in their order",
               location);
  }

private:
  struct Code {
    const Decl *declaration;
    SourceLocation entry; // the program's call that leads here, for code in a system header
    StringRef entryName;
  };

  void pinWhole(QualType type, StringRef reason, SourceLocation location) {
    const RecordDecl *record = definitionOf(type.getNonReferenceType());
    if (record && isDescribable(record) && !isInSystemHeader(record))
      facts.pinAll(CF_PIN_PREFIX, record, reason, location);
  }

  SourceLocation blame(SourceLocation own) const { return code.entry.isValid() ? code.entry : own; }

  bool visitStatement(const Stmt *statement) {
    if (const auto *declarations = dyn_cast<DeclStmt>(statement))
      for (const Decl *declaration : declarations->decls())
        visitDeclaration(declaration, blame(declaration->getLocation()));
    if (isa<InitListExpr, CXXParenListInitExpr>(statement))
      visitList(cast<Expr>(statement));
    std::optional<Invocation> call = invocationOf(statement);
    if (const auto *assignment = dyn_cast<CXXOperatorCallExpr>(statement))
      visitAssignment(assignment);
    if (const auto *member = dyn_cast<CXXMemberCallExpr>(statement))
      visitBufferSetting(member);
    const FunctionDecl *callee = nullptr;
    if (call && call->callee && call->callee->hasBody(callee) && isInSystemHeader(callee) &&
        scanned.insert(callee).second)
      pending.push_back({callee, blame(cast<Expr>(statement)->getExprLoc()),
                         code.entry.isValid() ? code.entryName : identifierOf(callee)});
    return !isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(statement);
  }

  void keepBefore(const FieldDecl *earlier, const FieldDecl *later, StringRef reason,
                  const Expr *cause, unsigned flags = 0) {
    if (earlier->getParent() == later->getParent() &&
        earlier->getFieldIndex() < later->getFieldIndex())
      facts.pin(CF_PIN_ORDER, earlier, later, reason, cause->getExprLoc(), flags);
  }

  // `node = std::move(*node.next)` destroys its source when it assigns `next`.
  void visitAssignment(const CXXOperatorCallExpr *assignment) {
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(assignment->getDirectCallee());
    if (assignment->getOperator() != OO_Equal || !method || !method->isDefaulted() ||
        method->isTrivial() || isInSystemHeader(method) || isInSystemHeader(code.declaration) ||
        !assignment->getArg(1)->IgnoreImplicit()->isGLValue())
      return;
    for (const FieldDecl *owner : fieldsWithin(assignment->getArg(1)))
      if (owner->getParent() == method->getParent() && owner->getType().isDestructedType())
        for (const FieldDecl *other : method->getParent()->fields())
          keepBefore(other, owner, "it is assigned from an object that the second may own",
                     assignment, CF_DECLARED_DOUBT);
  }

  // A stream flushes its buffer when it is destroyed.
  void visitBufferSetting(const CXXMemberCallExpr *call) {
    if (identifierOf(call->getDirectCallee()) != "pubsetbuf" || !call->getNumArgs())
      return;
    for (const FieldDecl *stream : fieldsWithin(call->getImplicitObjectArgument()))
      for (const FieldDecl *buffer : fieldsWithin(call->getArg(0)))
        if (buffer->getType().isDestructedType())
          keepBefore(buffer, stream, "the second uses the first as its buffer", call);
  }

  void visitList(const Expr *list) {
    const auto *braces = dyn_cast<InitListExpr>(list);
    const InitListExpr *written = braces ? braces->getSyntacticForm() : nullptr;
    ArrayRef<const Expr *> values;
    if (!braces)
      values = cast<CXXParenListInitExpr>(list)->getUserSpecifiedInitExprs();
    else
      values = written ? written->inits() : braces->inits();
    // The elements of an expanded parameter pack share a location.
    bool isFromPack = values.size() > 1 && values.back() && values[values.size() - 2] &&
                      (written || !braces) && values.back()->getBeginLoc().isValid() &&
                      values.back()->getBeginLoc() == values[values.size() - 2]->getBeginLoc();
    if (values.empty() || (!isFromPack && !isInSystemHeader(code.declaration)))
      return;
    // The members that are left out have no position to keep.
    const FieldDecl *last = nullptr;
    size_t count = 0;
    forEachInitializedField(list, [&](const FieldDecl *field, const Expr *) {
      if (count++ < values.size())
        last = field;
    });
    if (last && isDescribable(last->getParent()))
      facts.pin(CF_PIN_PREFIX, nullptr, last,
                (code.entryName.empty() ? "a template" : code.entryName) +
                    " initialises the members in their order",
                blame(list->getBeginLoc()));
  }

  FactWriter &facts;
  llvm::DenseSet<const Decl *> scanned;
  SmallVector<Code> pending;
  Code code{};
};

} // namespace

void pinPositions(FactWriter &facts, const UnitCode &code, ArrayRef<const Decl *> owners) {
  if (!facts.context.getLangOpts().CPlusPlus)
    return;
  PositionFinder finder(facts);
  for (const Decl *declaration : code.declarations)
    finder.visitDeclaration(declaration, declaration->getLocation());
  for (const Decl *owner : owners)
    if (!isInSystemHeader(owner))
      finder.scan(owner);
  // What is left is reached by no direct call, so its own line has to do.
  for (const Decl *owner : owners)
    finder.scan(owner);
  for (const FunctionDecl *function : code.standardFunctions)
    finder.scan(function);
}

} // namespace cachefrag::pins

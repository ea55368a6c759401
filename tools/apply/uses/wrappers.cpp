#include "uses/wrappers.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cachefrag {
namespace {

const ValueDecl *variableOf(const Expr *expression) {
  const auto *reference = dyn_cast<DeclRefExpr>(expression->IgnoreParenCasts());
  return reference ? reference->getDecl() : nullptr;
}

const Stmt *lastOf(const Stmt *statement) {
  const auto *block = dyn_cast<CompoundStmt>(statement);
  return block && !block->body_empty() ? block->body_back() : statement;
}

// Under other macros it may do more.
bool hasOneBody(const UseContext &context, const FunctionDecl *function) {
  Span body = context.spanOf(function->getBody()->getSourceRange());
  return body.file && !body.file->slice(body.range).contains('#');
}

// Accepts a body only if each statement is one that a pool may skip, or do by itself.
class BodyReader {
public:
  BodyReader(const UseContext &context, const FunctionDecl *function, Wrapper &wrapper)
      : context(context), function(function), ast(context.ast), wrapper(wrapper),
        releases(function->getReturnType()->isVoidType()),
        block(releases ? function->getParamDecl(0) : nullptr) {}

  bool read(const Stmt *statement) {
    if (hasFailed)
      return givesUp(statement);
    if (isa<NullStmt>(statement) || (!releases && isAssertion(statement)))
      return true;
    if (isa<CompoundStmt>(statement))
      return llvm::all_of(statement->children(), [&](const Stmt *part) { return read(part); });
    if (const auto *label = dyn_cast<LabelStmt>(statement))
      return !releases && !wrapper.inner && read(label->getSubStmt());
    if (const auto *choice = dyn_cast<IfStmt>(statement))
      return !choice->getElse() && !choice->getInit() && readChoice(choice);
    if (const auto *leaving = dyn_cast<ReturnStmt>(statement))
      return leaving->getRetValue() ? isBlock(leaving->getRetValue()) : wrapper.inner.has_value();
    if (const auto *declarations = dyn_cast<DeclStmt>(statement))
      return declarations->isSingleDecl() && readVariable(declarations->getSingleDecl());
    const auto *expression = dyn_cast<Expr>(statement);
    // As a macro for logging leaves behind.
    if (expression && isa<IntegerLiteral>(expression->IgnoreParenCasts()))
      return true;
    return expression &&
           (releases ? isRelease(expression) : startsAsNull(expression) || isBlock(expression));
  }

private:
  bool isNull(const Expr *value) const {
    value = value->IgnoreParenCasts();
    return isa<GNUNullExpr, CXXNullPtrLiteralExpr>(value) || pins::constantValue(ast, value) == 0;
  }

  bool startsAsNull(const Expr *statement) const {
    const auto *assignment = dyn_cast<BinaryOperator>(statement);
    return assignment && assignment->getOpcode() == BO_Assign && block && !wrapper.inner &&
           variableOf(assignment->getLHS()) == block && isNull(assignment->getRHS());
  }

  bool isAssertion(const Stmt *statement) const {
    SourceLocation start = statement->getBeginLoc();
    return start.isMacroID() && Lexer::getImmediateMacroName(start, ast.getSourceManager(),
                                                             ast.getLangOpts()) == "assert";
  }

  bool collectFactors(const Expr *size, std::multiset<const ValueDecl *> &factors) const {
    size = size->IgnoreParenCasts();
    if (const auto *product = dyn_cast<BinaryOperator>(size))
      return product->getOpcode() == BO_Mul && collectFactors(product->getLHS(), factors) &&
             collectFactors(product->getRHS(), factors);
    // As in `size ? size : 1`.
    if (const auto *choice = dyn_cast<ConditionalOperator>(size))
      return variableOf(choice->getCond()) == variableOf(choice->getTrueExpr()) &&
             variableOf(choice->getCond()) && collectFactors(choice->getTrueExpr(), factors);
    if (pins::constantValue(ast, size) != 1)
      factors.insert(variableOf(size));
    return true;
  }

  // Whether their product is that of the parameters.
  bool isWholeSize(ArrayRef<const Expr *> sizes) const {
    std::multiset<const ValueDecl *> factors;
    return llvm::all_of(sizes, [&](const Expr *size) { return collectFactors(size, factors); }) &&
           factors ==
               std::multiset<const ValueDecl *>(function->param_begin(), function->param_end());
  }

  // Whether it gives the allocated memory. On the way it may allocate, name or clear it.
  bool isBlock(const Expr *value) {
    value = value->IgnoreParenCasts();
    if (const auto *assignment = dyn_cast<BinaryOperator>(value))
      return assignment->getOpcode() == BO_Assign && block && !releases &&
             variableOf(assignment->getLHS()) == block && isBlock(assignment->getRHS());
    const auto *call = dyn_cast<CallExpr>(value);
    if (!call)
      return block && variableOf(value) == block;
    if (releases)
      return false;
    if (libraryCallee(call) == "memset" && call->getNumArgs() == 3)
      return wrapper.clears = isBlock(call->getArg(0)) && isNull(call->getArg(1)) &&
                              isWholeSize(call->getArg(2));
    if (call->getNumArgs() == 1 && call->getArg(0)->getType()->isPointerType())
      return isBlock(call->getArg(0)) && wrapper.inner && onlyChecks(call->getDirectCallee());
    if (wrapper.inner || !isWholeSize({call->getArgs(), call->getNumArgs()}))
      return false;
    wrapper.inner = calleeOf(call);
    return wrapper.inner.has_value();
  }

  // As in `return or_die(malloc(size))`. Another unit could replace a function that is not static.
  bool onlyChecks(const FunctionDecl *callee) {
    const FunctionDecl *check = callee ? callee->getDefinition() : nullptr;
    if (!check || !check->getBody() || check->isExternallyVisible() || check->getNumParams() != 1 ||
        !check->getReturnType()->isPointerType() || isCheck || !hasOneBody(context, check))
      return false;
    BodyReader reader(context, check, wrapper);
    reader.block = check->getParamDecl(0);
    reader.isCheck = true;
    return reader.read(check->getBody());
  }

  bool isRelease(const Expr *statement) {
    const auto *call = dyn_cast<CallExpr>(statement->IgnoreParenCasts());
    if (!call || wrapper.inner || call->getNumArgs() != 1 || !isBlock(call->getArg(0)))
      return false;
    wrapper.inner = calleeOf(call);
    return wrapper.inner.has_value();
  }

  bool readVariable(const Decl *declaration) {
    const auto *variable = dyn_cast<VarDecl>(declaration);
    if (block || !variable || !variable->hasLocalStorage() || !variable->getType()->isPointerType())
      return false;
    block = variable;
    return !variable->getInit() || isNull(variable->getInit()) || isBlock(variable->getInit());
  }

  // Whether the condition holds only if there is a block (true), or only if there is none (false).
  std::optional<bool> readTest(const Expr *condition) {
    condition = condition->IgnoreParenCasts();
    if (libraryCallee(condition) == "__builtin_expect")
      return readTest(cast<CallExpr>(condition)->getArg(0));
    const auto *unary = dyn_cast<UnaryOperator>(condition);
    const auto *binary = dyn_cast<BinaryOperator>(condition);
    if (unary && unary->getOpcode() == UO_LNot) {
      const Expr *operand = unary->getSubExpr()->IgnoreParenCasts();
      const auto *inner = dyn_cast<BinaryOperator>(operand);
      std::optional<bool> test = inner && inner->isLogicalOp() ? std::nullopt : readTest(operand);
      return test ? std::optional(!*test) : std::nullopt;
    }
    if (binary && binary->isEqualityOp()) {
      if ((isNull(binary->getRHS()) && isBlock(binary->getLHS())) ||
          (isNull(binary->getLHS()) && isBlock(binary->getRHS())))
        return binary->getOpcode() == BO_NE;
      return std::nullopt;
    }
    // As in `!block && size`.
    if (binary && binary->getOpcode() == BO_LAnd && !releases) {
      bool isSizeLast = isAboutSize(binary->getRHS());
      if ((isSizeLast || (wrapper.inner && isAboutSize(binary->getLHS()))) &&
          readTest(isSizeLast ? binary->getLHS() : binary->getRHS()) == false)
        return false;
      return std::nullopt;
    }
    return isBlock(condition) ? std::optional(true) : std::nullopt;
  }

  bool isAboutSize(const Expr *condition) const {
    return !isCheck && !hasPart(condition, [](const Stmt *part) {
      const auto *reference = dyn_cast<DeclRefExpr>(part);
      return reference && !isa<ParmVarDecl, EnumConstantDecl>(reference->getDecl());
    }) && !condition->HasSideEffects(ast);
  }

  // As in `size`, `size != 0` or `size > 0`, which hold wherever the new code allocates.
  bool isSizeAboveZero(const Expr *condition) const {
    const auto *comparison = dyn_cast<BinaryOperator>(condition->IgnoreParenImpCasts());
    if (comparison && (comparison->getOpcode() == BO_NE || comparison->getOpcode() == BO_GT) &&
        isNull(comparison->getRHS()))
      condition = comparison->getLHS();
    return isa_and_nonnull<ParmVarDecl>(variableOf(condition));
  }

  // As in `if (!size) { size = 1; goto again; }`. With a call, it might free memory first.
  bool retriesWithOtherSize(const Stmt *statement) const {
    const auto *choice = dyn_cast<IfStmt>(statement);
    return choice && !choice->getElse() && isAboutSize(choice->getCond()) &&
           isa<GotoStmt>(lastOf(choice->getThen())) && !hasPart(choice, [](const Stmt *part) {
             const auto *reference = dyn_cast<DeclRefExpr>(part);
             return reference && !isa<ParmVarDecl>(reference->getDecl());
           });
  }

  // Whether it gets no memory from elsewhere.
  bool givesUp(const Stmt *statement) const {
    return !hasPart(statement, [&](const Stmt *part) {
      if (const auto *leaving = dyn_cast<ReturnStmt>(part))
        return leaving->getRetValue() && !isNull(leaving->getRetValue());
      const auto *reference = dyn_cast<DeclRefExpr>(part);
      return isa<GotoStmt>(part) || (reference && reference->getDecl() == block);
    });
  }

  // The new code leaves a failure to the wrapper, so that may try again.
  bool handlesFailure(const Stmt *branch) const {
    if (!isa<CompoundStmt>(branch))
      return givesUp(branch);
    return llvm::all_of(branch->children(), [&](const Stmt *part) {
      return retriesWithOtherSize(part) || givesUp(part);
    });
  }

  // It rejects a size, or makes an empty block a small one.
  bool mendsSize(const Stmt *branch) const {
    const Stmt *last = lastOf(branch);
    if (const auto *call = dyn_cast<CallExpr>(last))
      return call->getDirectCallee() && call->getDirectCallee()->isNoReturn();
    if (const auto *assignment = dyn_cast<BinaryOperator>(last))
      return (last == branch || last == *branch->child_begin()) &&
             assignment->getOpcode() == BO_Assign &&
             isa_and_nonnull<ParmVarDecl>(variableOf(assignment->getLHS())) &&
             pins::constantValue(ast, assignment->getRHS()) == 1;
    return isa<ReturnStmt>(last) && givesUp(branch);
  }

  bool readChoice(const IfStmt *choice) {
    const Stmt *branch = choice->getThen();
    bool isAlwaysTaken = !releases && !isCheck && isSizeAboveZero(choice->getCond());
    if (!releases && !isAlwaysTaken && isAboutSize(choice->getCond()))
      return mendsSize(branch);
    std::optional<bool> hasBlock = isAlwaysTaken ? true : readTest(choice->getCond());
    if (!hasBlock || (!releases && !isAlwaysTaken && !wrapper.inner))
      return false;
    if (*hasBlock) {
      bool isRead = read(branch);
      hasFailed |= !releases && isa<ReturnStmt>(lastOf(branch));
      return isRead;
    }
    if (!releases)
      return handlesFailure(branch);
    return !hasPart(branch, [](const Stmt *part) { return !isa<CompoundStmt, ReturnStmt>(part); });
  }

  const UseContext &context;
  const FunctionDecl *function;
  const ASTContext &ast;
  Wrapper &wrapper;
  bool releases;
  const ValueDecl *block; // the variable that points to the memory
  bool isCheck = false;   // the function is given the memory, and has no size
  bool hasFailed = false; // what follows runs only where there was no memory
};

bool hasAllocatorShape(const FunctionDecl *function) {
  ArrayRef<ParmVarDecl *> parameters = function->parameters();
  if (function->getReturnType()->isVoidType())
    return parameters.size() == 1 && isUntypedPointer(parameters.front()->getType());
  return isUntypedPointer(function->getReturnType()) && parameters.size() <= 2 &&
         llvm::all_of(parameters, [](const ParmVarDecl *parameter) {
           return parameter->getType()->isIntegerType();
         });
}

// Members and functions in namespaces are left out, since only a name tells units' functions apart.
bool isKnownByName(const FunctionDecl *function) {
  return function->getIdentifier() && !function->isTemplated() &&
         !function->isTemplateInstantiation() &&
         (function->getDeclContext()->getRedeclContext()->isTranslationUnit() ||
          (!isa<CXXMethodDecl>(function) && function->isInAnonymousNamespace()));
}

} // namespace

std::optional<Callee> calleeOf(const CallExpr *call) {
  const FunctionDecl *function = call->getDirectCallee();
  if (!function || !isKnownByName(function))
    return std::nullopt;
  Callee::Linkage own = function->isExternallyVisible() ? Callee::External : Callee::Local;
  return Callee{function->getNameAsString(), libraryCallee(call).empty() ? own : Callee::Library,
                call->getNumArgs()};
}

void readWrapper(UseContext &context, const FunctionDecl *function) {
  if (!isKnownByName(function) || function->isImplicit() ||
      (!hasAllocatorShape(function) && function->getName() != "posix_memalign"))
    return;
  std::string name = function->getNameAsString();
  if (!function->isLocalExternDecl()) {
    Frame mainFile = {context.ast.getSourceManager().getMainFileID(), {}};
    unsigned offset = context.locator.firstOffset(mainFile, function->getLocation());
    context.unit.declaredAt.try_emplace(name, offset == NoOffset ? 0 : offset);
  }
  if (!function->doesThisDeclarationHaveABody() || pins::isInSystemHeader(function))
    return;
  auto [known, isNew] = context.unit.wrappers.try_emplace(name);
  Wrapper &wrapper = known->second;
  wrapper.place = context.locator.place(function->getLocation());
  wrapper.isLocal = !function->isExternallyVisible();
  if (!isNew || !hasOneBody(context, function) || function->parameters().empty() ||
      !BodyReader(context, function, wrapper).read(function->getBody()))
    wrapper.inner.reset();
}

} // namespace cachefrag

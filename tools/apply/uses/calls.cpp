#include "uses/calls.h"

#include "text/conditions.h"
#include "uses/macro_calls.h"
#include "uses/wrappers.h"

#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cachefrag {
namespace {

// `sizeof *p`, `count * sizeof *p`, or the two as separate arguments.
struct Size {
  const UnaryExprOrTypeTraitExpr *measure = nullptr;
  const Expr *count = nullptr; // null for 1
};

Size readSize(ArrayRef<const Expr *> arguments) {
  SmallVector<const Expr *, 2> factors(arguments.begin(), arguments.end());
  if (factors.size() == 1)
    if (const auto *product = dyn_cast<BinaryOperator>(factors.front()->IgnoreParenCasts());
        product && product->getOpcode() == BO_Mul)
      factors = {product->getLHS(), product->getRHS()};
  if (factors.size() > 2)
    return {};
  Size size;
  for (const Expr *factor : factors) {
    const auto *measure = dyn_cast<UnaryExprOrTypeTraitExpr>(factor->IgnoreParenCasts());
    const auto *literal = dyn_cast<IntegerLiteral>(factor->IgnoreParenCasts());
    if (!factor->IgnoreImpCasts()->getType()->isIntegralOrUnscopedEnumerationType())
      return {};
    if (measure && measure->getKind() == UETT_SizeOf && !size.measure)
      size.measure = measure;
    else if (!literal || literal->getValue() != 1)
      size.count = factor;
  }
  return size;
}

class CallReader {
public:
  CallReader(UseContext &context, const CallExpr *call)
      : context(context), call(call), arguments(call->getArgs(), call->getNumArgs()),
        library(libraryCallee(call)), callee(calleeOf(call)) {}

  void read() {
    if (isUntypedPointer(call->getType()) && !readClearing())
      readResult();
    readRelease();
    readSorting();
    for (unsigned index = 0; index < arguments.size(); index++)
      if (const Expr *pointer = typedPointer(arguments[index]))
        readArgument(*context.pointedTo(pointer->getType()), index);
  }

private:
  // The pointer to a subject that the argument was converted from.
  const Expr *typedPointer(const Expr *argument) const {
    for (;; argument = cast<CastExpr>(argument)->getSubExpr()) {
      argument = argument->IgnoreParens();
      if (context.pointedTo(argument->getType()))
        return argument;
      if (!isa<CastExpr>(argument) || !argument->getType()->isPointerType())
        return nullptr;
    }
  }

  bool measures(const Size &size, const Subject *subject) const {
    return subject && size.measure && context.find(size.measure->getTypeOfArgument()) == subject;
  }

  // The call, and then the parentheses and casts around it.
  std::vector<const Expr *> withConversions() const {
    std::vector<const Expr *> layers = {call};
    for (const Stmt *node : llvm::drop_begin(llvm::reverse(context.path))) {
      if (!isa<ParenExpr, CastExpr>(node) || *node->child_begin() != layers.back())
        break;
      layers.push_back(cast<Expr>(node));
    }
    return layers;
  }

  // Under other macros, the macro that holds the call may call something else.
  bool isInConditionalMacro() const {
    SourceLocation name = call->getCallee()->getExprLoc();
    Position spelt = context.locator.spelling(name);
    if (!name.isMacroID() || !spelt.file)
      return false;
    // A copy, since other threads read the file, and tokens are made on first use.
    SourceFile copy(spelt.file->path, spelt.file->text);
    return copy.tokenAt(spelt.offset)->inDirective &&
           llvm::any_of(branchesAround({&copy, spelt.offset}),
                        [](const Branch &branch) { return branch.block.branchCount() > 1; });
  }

  Range rangeWithin(Span &whole, const Expr *argument) const {
    if (!argument)
      return {};
    const Expr *bare = argument->IgnoreParenImpCasts();
    const auto *binary = dyn_cast<BinaryOperator>(bare);
    Span part = context.spanOf((binary && binary->isCommaOp() ? argument : bare)->getSourceRange());
    if (part.file != whole.file || part.range.begin <= whole.range.begin ||
        part.range.end >= whole.range.end)
      whole.file = nullptr;
    return part.range;
  }

  void takeWholeMacro(Call &result) const {
    std::optional<WrittenOutMacro> macro = writeOutMacro(context, call);
    if (!macro)
      return;
    std::tie(result.whole, result.before, result.after) =
        std::tie(macro->use, macro->before, macro->after);
    if (result.kind != Call::Releases)
      return;
    result.pointer = macro->arguments;
    result.needsCast |= !context.pointedTo(arguments.front()->IgnoreImpCasts()->getType());
  }

  // Replaces the first of the layers that is a whole stretch of text, such as a macro's call.
  void add(const Subject &subject, Call::Kind kind, ArrayRef<const Expr *> layers,
           const Expr *pointer, const Size &size) const {
    const FunctionDecl *function = context.function;
    bool isPattern = function && function->isTemplated();
    // A class with a destructor may be wiped after that has run, when it has no cold part.
    bool suitsMembers = kind == Call::Clears && subject.needsNoDestructor() && !isPattern;
    context.understoodSizes[size.measure] = suitsMembers ? AnySplit : SplitByFunctions;
    if (isPattern)
      return;
    Call result = {kind, *callee, context.locator.place(call->getExprLoc())};
    for (const Expr *layer : layers)
      if (!result.whole.file)
        result.whole = context.spanOf(layer->getSourceRange());
    result.pointer.copy(rangeWithin(result.whole, pointer));
    const auto *number =
        size.count ? dyn_cast<IntegerLiteral>(size.count->IgnoreParenImpCasts()) : nullptr;
    Span withCount = result.whole;
    Range count = rangeWithin(withCount, size.count);
    if (number && !withCount.file)
      result.countText = std::to_string(number->getValue().getLimitedValue());
    else
      std::tie(result.whole, result.count) = std::pair(withCount, count);
    result.needsCast = pointer && pointer->getType()->getPointeeType().hasQualifiers();
    if (!result.whole.file && (kind == Call::AllocatesOne || kind == Call::Releases))
      takeWholeMacro(result);
    Position start = context.locator.spelling(
        context.ast.getSourceManager().getExpansionLoc(context.outermost->getBeginLoc()));
    result.declaration = start.offset;
    result.isInUnusedFunction = function && function->isInlined() && !function->isUsed() &&
                                !context.isOnlyDefinition(function);
    if (start.file != result.whole.file || (function && function->isTemplateInstantiation()) ||
        isInConditionalMacro())
      result.whole.file = nullptr;
    subject.uses->calls.push_back(std::move(result));
  }

  // Of the first layer that is a whole stretch of text.
  Position startOfText() const {
    for (const Expr *layer : withConversions())
      if (Span span = context.spanOf(layer->getSourceRange()); span.file)
        return span.start();
    return {};
  }

  void noteType(Position start, QualType type) const {
    const RecordDecl *record = type.isNull() ? nullptr : type->getAsRecordDecl();
    context.unit.typesByCall[start].insert(record ? pins::nameOf(record) : "");
  }

  void noteMeasuredType(const Size &size) const {
    if (!size.measure)
      return;
    Position start = startOfText();
    if (!start.file)
      start = context.locator.spelling(
          context.ast.getSourceManager().getExpansionLoc(call->getBeginLoc()));
    noteType(start, size.measure->getTypeOfArgument());
  }

  bool readClearing() const {
    if (library != "memset" || arguments.size() != 3 || !callee)
      return false;
    Size size = readSize(arguments[2]);
    noteMeasuredType(size);
    const Expr *pointer = typedPointer(arguments[0]);
    const Subject *subject = pointer ? context.pointedTo(pointer->getType()) : nullptr;
    if (!measures(size, subject) || pins::constantValue(context.ast, arguments[1]) != 0)
      return false;
    add(*subject, Call::Clears, call, pointer, size);
    return true;
  }

  void readResult() const {
    Size size = readSize(arguments);
    noteMeasuredType(size);
    std::vector<const Expr *> layers = withConversions();
    auto typed = llvm::find_if(
        layers, [](const Expr *layer) { return !isUntypedPointer(layer->getType()); });
    const Subject *subject =
        typed == layers.end() ? nullptr : context.pointedTo((*typed)->getType());
    if (!subject || context.isInStandardLibrary())
      return;
    layers.erase(std::find_if(typed, layers.end(),
                              [&](const Expr *layer) {
                                return context.pointedTo(layer->getType()) != subject;
                              }),
                 layers.end());
    if (!callee && measures(size, subject))
      subject->uses->unfollowedAllocation = context.locator.place(call->getExprLoc());
    if (callee && measures(size, subject))
      add(*subject, size.count ? Call::AllocatesArray : Call::AllocatesOne, layers, nullptr, size);
    else if (!library.empty() && library != "bsearch" && library != "pthread_getspecific")
      context.bar(*subject, AnySplit, "its memory comes from " + library + " in an unusual way",
                  call->getExprLoc());
  }

  void readRelease() const {
    if (arguments.size() != 1 || !callee || !isUntypedPointer(arguments.front()->getType()) ||
        (library.empty() ? !call->getType()->isVoidType() : library != "free"))
      return;
    if (Position start = startOfText(); start.file)
      noteType(start, arguments.front()->IgnoreParenCasts()->getType()->getPointeeType());
    if (const Expr *pointer = typedPointer(arguments.front()))
      add(*context.pointedTo(pointer->getType()), Call::Releases, withConversions(), pointer, {});
  }

  // Both move or compare whole elements, whatever their size.
  void readSorting() const {
    bool sorts = library == "qsort" || library == "qsort_r";
    size_t array = sorts ? 0 : 1;
    if ((!sorts && library != "bsearch") || arguments.size() < array + 3)
      return;
    const Expr *pointer = typedPointer(arguments[array]);
    const Subject *subject = pointer ? context.pointedTo(pointer->getType()) : nullptr;
    Size size = readSize(arguments[array + 2]);
    if (!measures(size, subject) || size.count)
      return;
    context.understoodSizes[size.measure] = SplitByFunctions;
    if (sorts)
      subject->uses->sorting = context.locator.place(call->getExprLoc());
  }

  // The facts follow neither a pointer that no prototype converts, nor a callback's data that a
  // library keeps.
  void readArgument(const Subject &subject, unsigned index) const {
    const FunctionDecl *function = call->getDirectCallee();
    QualType called = call->getCallee()->getType();
    if (called->isPointerType() && called->getPointeeType()->isFunctionNoProtoType())
      subject.uses->untypedArguments.try_emplace({pins::identifierOf(function).str(), index},
                                                 context.locator.place(call->getExprLoc()));
    static const std::set<StringRef> keepNothing = {"qsort", "qsort_r", "bsearch", "pthread_create",
                                                    "thrd_create"};
    if (!library.empty() && !keepNothing.count(library) && !context.isInStandardLibrary() &&
        isUntypedPointer(arguments[index]->getType()) &&
        llvm::any_of(arguments,
                     [](const Expr *other) { return other->getType()->isFunctionPointerType(); }))
      context.bar(subject, PoolByFunctions, "it is given to " + library + ", which may free it",
                  call->getExprLoc());
  }

  UseContext &context;
  const CallExpr *call;
  ArrayRef<const Expr *> arguments;
  StringRef library;
  std::optional<Callee> callee;
};

} // namespace

void readCall(UseContext &context, const CallExpr *call) {
  if (!call->isInstantiationDependent())
    CallReader(context, call).read();
}

} // namespace cachefrag

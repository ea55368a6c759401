#include "frontend/allocations.h"

#include "allocation_functions.h"
#include "cachefrag_heap.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;

namespace cachefrag {
namespace {

// ---- Which struct ----

const RecordDecl *definitionOf(QualType type) {
  const RecordDecl *record = type.isNull() ? nullptr : type->getAsRecordDecl();
  record = record ? record->getDefinition() : nullptr;
  return record && !record->isInvalidDecl() ? record : nullptr;
}

bool isOfLibrary(const Decl *declaration) {
  return declaration->getASTContext().getSourceManager().isInSystemHeader(
      declaration->getLocation());
}

bool startsWithBytes(const RecordDecl *record) {
  if (!record || record->field_empty())
    return false;
  QualType type = record->field_begin()->getType();
  return type->isArrayType() ? type->getBaseElementTypeUnsafe()->isCharType()
                             : startsWithBytes(definitionOf(type));
}

// The user's struct that an object of this type is, or the largest that a library's node holds.
const RecordDecl *usersStructIn(const ASTContext &context, QualType type) {
  const RecordDecl *record = definitionOf(type);
  if (!record || (!isOfLibrary(record) && !record->field_empty()))
    return record;
  SmallVector<QualType> parts;
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
    for (const CXXBaseSpecifier &base : derived->bases())
      parts.push_back(base.getType());
  for (const FieldDecl *field : record->fields())
    parts.push_back(field->getType());
  // A node keeps its value in raw bytes, as in __aligned_buffer<T>.
  if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
      instance && startsWithBytes(record) &&
      instance->getTemplateArgs()[0].getKind() == TemplateArgument::Type)
    if (QualType value = instance->getTemplateArgs()[0].getAsType();
        definitionOf(value) && context.getTypeSize(value) == context.getTypeSize(type))
      parts = {value};
  const RecordDecl *largest = nullptr;
  uint64_t largestBits = 0;
  for (QualType part : parts)
    if (const RecordDecl *held = usersStructIn(context, part);
        held && context.getTypeSize(part) > largestBits) {
      largest = held;
      largestBits = context.getTypeSize(part);
    }
  return largest;
}

bool endsInFlexibleArray(const ASTContext &context, const RecordDecl *record) {
  const FieldDecl *last = nullptr;
  for (const FieldDecl *field : record->fields())
    last = field;
  const ConstantArrayType *array = last ? context.getAsConstantArrayType(last->getType()) : nullptr;
  return record->hasFlexibleArrayMember() || (array && array->getSize().ule(1));
}

// ---- What a size is made of ----

// The structs whose sizes an expression adds or multiplies, looking through local variables.
class SizeTerms {
public:
  struct Term {
    QualType type;
    bool isMultiplied;
    bool hasAlternative = false; // another struct's size may take its place at run time

    QualType certainType() const { return hasAlternative ? QualType() : type; }
  };

  SizeTerms(const ASTContext &context, const AllocationFinder::Assignments &assignments,
            const Expr *size)
      : context(context), assignments(assignments) {
    add(size, false);
  }

  SmallVector<Term, 2> terms;
  bool hasSum = false;

private:
  void addType(QualType type, bool isMultiplied) {
    if (QualType element = context.getBaseElementType(type.getNonReferenceType());
        definitionOf(element))
      terms.push_back({element, isMultiplied || type->isArrayType()});
  }

  // A variable that is met again gives only its first term, which ends cycles.
  void addVariable(const VarDecl *variable, bool isMultiplied) {
    if (!variable || isa<ParmVarDecl>(variable))
      return;
    if (auto [known, isNew] = firstTypes.try_emplace(variable); !isNew) {
      if (!known->second.isNull())
        addType(known->second, isMultiplied);
      return;
    }
    size_t first = terms.size();
    auto addValue = [&](const Expr *value) {
      add(value, isMultiplied);
      firstTypes[variable] = first < terms.size() ? terms[first].type : QualType();
    };
    if (const Expr *value = variable->getAnyInitializer())
      addValue(value);
    for (auto [value, isAdded] : assignments.lookup(variable)) {
      hasSum |= isAdded;
      size_t own = terms.size();
      addValue(value);
      if (!isAdded)
        noteAlternative(first, own);
    }
  }

  // The terms from `other` on may take the place of those from `first` on.
  void noteAlternative(size_t first, size_t other) {
    if (other < terms.size())
      terms[first].hasAlternative |=
          definitionOf(terms[other].type) != definitionOf(terms[first].type);
  }

  void addOperands(const BinaryOperator *binary, bool isMultiplied) {
    size_t knownCount = terms.size();
    isMultiplied |= binary->getOpcode() == BO_Mul || binary->getOpcode() == BO_Shl;
    hasSum |= binary->isAdditiveOp();
    if (binary->getOpcode() == BO_Div || binary->getOpcode() == BO_Rem) {
      // Divided by a struct's size, it is a number of elements.
      add(binary->getRHS(), isMultiplied);
      if (terms.size() > knownCount)
        terms.resize(knownCount);
      else
        add(binary->getLHS(), isMultiplied);
    } else if (!binary->isComparisonOp() && !binary->isLogicalOp()) {
      add(binary->getLHS(), isMultiplied);
      add(binary->getRHS(), isMultiplied);
    }
  }

  void add(const Expr *size, bool isMultiplied) {
    constexpr unsigned MostSteps = 200; // generated code may nest deeper than the stack allows
    size = size->IgnoreParenCasts();
    if (++steps > MostSteps || size->isInstantiationDependent())
      return;
    if (const auto *trait = dyn_cast<UnaryExprOrTypeTraitExpr>(size)) {
      if (trait->getKind() == UETT_SizeOf)
        addType(trait->getTypeOfArgument(), isMultiplied);
    } else if (const auto *offset = dyn_cast<OffsetOfExpr>(size)) {
      hasSum = true;
      addType(offset->getTypeSourceInfo()->getType(), isMultiplied);
    } else if (const auto *binary = dyn_cast<BinaryOperator>(size)) {
      addOperands(binary, isMultiplied);
    } else if (const auto *choice = dyn_cast<ConditionalOperator>(size)) {
      size_t first = terms.size();
      add(choice->getTrueExpr(), isMultiplied);
      size_t other = terms.size();
      add(choice->getFalseExpr(), isMultiplied);
      noteAlternative(first, other);
    } else if (const auto *name = dyn_cast<DeclRefExpr>(size)) {
      addVariable(dyn_cast<VarDecl>(name->getDecl()), isMultiplied);
    }
  }

  const ASTContext &context;
  const AllocationFinder::Assignments &assignments;
  llvm::SmallDenseMap<const VarDecl *, QualType> firstTypes;
  unsigned steps = 0;
};

// ---- Which arguments give the size ----

using Arguments = SmallVector<unsigned, 2>;

bool isInteger(const Expr *argument) {
  return argument->isPRValue() && argument->getType()->isIntegerType() &&
         !argument->getType()->isBooleanType() && !argument->getType()->isEnumeralType();
}

StringRef calledName(const CallExpr *call) {
  const auto *callee = dyn_cast_or_null<NamedDecl>(call->getCalleeDecl());
  return callee && callee->getIdentifier() ? callee->getName() : "";
}

bool hasAnyWord(StringRef name, std::initializer_list<StringRef> words) {
  return llvm::any_of(words, [&](StringRef word) { return name.contains_insensitive(word); });
}

bool isNamedLikeAllocator(const CallExpr *call) {
  return hasAnyWord(calledName(call), {"alloc", "new", "grow", "resize", "reserve"});
}

// For a library's allocator, the arguments whose product is its size; else none.
Arguments librarySizeArguments(const FunctionDecl *callee) {
  if (!callee)
    return {};
  if (callee->getBuiltinID() == Builtin::BI__builtin_operator_new ||
      (callee->isReplaceableGlobalAllocationFunction() && callee->getReturnType()->isPointerType()))
    return {0};
  StringRef name = callee->getIdentifier() && callee->isExternC() ? callee->getName() : "";
  name.consume_front("__builtin_");
  std::optional<AllocationFunction> known = findAllocationFunction(name);
  Arguments arguments;
  for (unsigned index = 0; known && index < known->factorCount; index++)
    arguments.push_back(known->firstFactor + index);
  return arguments;
}

Arguments declaredSizeArguments(const CallExpr *call) {
  const Decl *callee = call->getCalleeDecl();
  const auto *attribute = callee ? callee->getAttr<AllocSizeAttr>() : nullptr;
  if (!attribute)
    return {};
  Arguments arguments = {attribute->getElemSizeParam().getASTIndex()};
  if (attribute->getNumElemsParam().isValid())
    arguments.push_back(attribute->getNumElemsParam().getASTIndex());
  return arguments;
}

// Whether an argument beside a bare `sizeof` says how many, as in `xcalloc(n, sizeof *p)`.
bool isCount(const CallExpr *call, unsigned index, unsigned sizeIndex) {
  if (index >= call->getNumArgs() || index == sizeIndex || !isInteger(call->getArg(index)))
    return false;
  const FunctionDecl *callee = call->getDirectCallee();
  StringRef name =
      callee && index < callee->getNumParams() ? callee->getParamDecl(index)->getName() : "";
  name = name.ltrim('_');
  if (hasAnyWord(name, {"size", "align", "index", "idx"}))
    return false;
  if (name == "n" || hasAnyWord(name, {"count", "cnt", "num", "nmemb", "elem", "item", "cap"}))
    return true;
  // The name tells nothing, so the arguments must look like calloc's. After others, which may give
  // an array, such a pair is as likely to pick one of its elements.
  bool isLikeCalloc = index + 1 == sizeIndex && !hasAnyWord(calledName(call), {"align"}) &&
                      call->getArg(index)->getType().getCanonicalType() ==
                          call->getArg(sizeIndex)->getType().getCanonicalType();
  return isLikeCalloc && (index == 0 || isNamedLikeAllocator(call));
}

bool isAddressOfCount(const Expr *argument) {
  QualType type = argument->getType()->getPointeeType();
  return !type.isNull() && type->isIntegerType() && !type->isCharType() && !type->isEnumeralType();
}

// As bsearch does. Its count is that of an array which exists already.
bool takesFunction(const CallExpr *call) {
  return llvm::any_of(call->arguments(), [](const Expr *argument) {
    return argument->getType()->isFunctionPointerType();
  });
}

// For any other function: its last argument that holds a struct's size, and a count beside that.
Arguments guessSizeArguments(const CallExpr *call,
                             llvm::function_ref<SizeTerms(unsigned)> termsOf) {
  const FunctionDecl *callee = call->getDirectCallee();
  bool isNamed = isNamedLikeAllocator(call);
  if (callee && (callee->hasAttr<PureAttr>() || callee->hasAttr<ConstAttr>() ||
                 (!isNamed && isOfLibrary(callee))))
    return {};
  Arguments integers;
  for (unsigned index = 0; index < call->getNumArgs(); index++)
    if (isInteger(call->getArg(index)))
      integers.push_back(index);
  for (unsigned size : llvm::reverse(integers)) {
    SizeTerms found = termsOf(size);
    if (found.terms.empty())
      continue;
    if ((!isNamed && takesFunction(call)) || found.hasSum || found.terms.front().isMultiplied)
      return {size};
    // The function works out the count, as in `grow(p, &room, sizeof *p)`, so the size is unknown.
    if (size > 0 && isAddressOfCount(call->getArg(size - 1)))
      return {};
    for (unsigned other : {size - 1, size + 1, integers.back()})
      if (isCount(call, other, size))
        return {size, other};
    return {size};
  }
  bool isPlainWrapper = integers.size() == 1 && call->getType()->isVoidPointerType() &&
                        calledName(call).contains_insensitive("malloc");
  return isPlainWrapper ? integers : Arguments();
}

} // namespace

void AllocationFinder::note(Slot slot) {
  const Stmt *node = *slot;
  if (const auto *conversion = dyn_cast<CastExpr>(node)) {
    if (conversion->getType()->isPointerType())
      convertedTo.try_emplace(conversion->IgnoreParenCasts(),
                              conversion->getType()->getPointeeType());
  } else if (const auto *assignment = dyn_cast<BinaryOperator>(node)) {
    if (const auto *name = dyn_cast<DeclRefExpr>(assignment->getLHS());
        name && name->getType()->isIntegerType() &&
        (assignment->getOpcode() == BO_Assign || assignment->getOpcode() == BO_AddAssign))
      assignments[name->getDecl()].emplace_back(assignment->getRHS(),
                                                assignment->isCompoundAssignmentOp());
  } else if (const auto *attributed = dyn_cast<AttributedStmt>(node)) {
    // Under `musttail`, code generation takes the returned expression for the call.
    if (const auto *exit = dyn_cast<ReturnStmt>(attributed->getSubStmt());
        exit && exit->getRetValue())
      tailCalls.insert(exit->getRetValue()->IgnoreParenCasts());
  } else if (isa<CallExpr, CXXNewExpr>(node) && !isa<CXXOperatorCallExpr>(node)) {
    const auto *value = cast<Expr>(node);
    if (value->isPRValue() && value->getType()->isPointerType() && !tailCalls.contains(value) &&
        !value->isInstantiationDependent() && !value->getType()->getPointeeType().hasAddressSpace())
      candidates.push_back(slot);
  }
}

void AllocationFinder::markAll(StringRef function) {
  for (Slot slot : std::exchange(candidates, {})) {
    if (!catalogue.marksAllocations())
      return;
    if (isa<CXXNewExpr>(*slot))
      markNew(slot, function);
    else if (isa<CallExpr>(*slot))
      markCall(slot, function);
  }
}

void AllocationFinder::markNew(Slot slot, StringRef function) {
  auto *expression = cast<CXXNewExpr>(*slot);
  const FunctionDecl *allocator = expression->getOperatorNew();
  QualType type = context.getBaseElementType(expression->getAllocatedType());
  if (!definitionOf(type) || !allocator || allocator->isReservedGlobalPlacementOperator())
    return;
  SmallVector<Slot, 1> factors;
  if (expression->getArraySize())
    factors.push_back(child(expression, 0));
  mark(slot,
       {type, factors.empty() ? "new" : "new[]", CF_ALLOCATION_NEW,
        Origin{expression->getBeginLoc(), function}},
       context.getTypeSizeInChars(expression->getAllocatedType()).getQuantity(), factors);
}

void AllocationFinder::markCall(Slot slot, StringRef function) {
  auto *call = cast<CallExpr>(*slot);
  auto termsOf = [&](unsigned index) {
    return SizeTerms(context, assignments, call->getArg(index));
  };
  AllocationSite site = {{}, calledName(call), 0, {call->getBeginLoc(), function}};
  Arguments arguments = librarySizeArguments(call->getDirectCallee());
  if (arguments.empty()) {
    if (call->getBuiltinCallee() || site.allocator == "alloca")
      return;
    site.flags |= CF_ALLOCATION_WRAPPED;
    arguments = declaredSizeArguments(call);
  }
  if (arguments.empty())
    arguments = guessSizeArguments(call, termsOf);
  if (arguments.empty() || llvm::any_of(arguments, [&](unsigned index) {
        return index >= call->getNumArgs() || !isInteger(call->getArg(index));
      }))
    return;

  SmallVector<Slot, 2> factors;
  SmallVector<SizeTerms::Term> terms;
  bool hasSum = false;
  bool isConstant = true;
  for (unsigned index : arguments) {
    factors.push_back(reinterpret_cast<Slot>(call->getArgs() + index));
    SizeTerms found = termsOf(index);
    llvm::append_range(terms, found.terms);
    hasSum |= found.hasSum && !found.terms.empty();
    isConstant &= !found.hasSum && call->getArg(index)->isEvaluatable(context);
  }
  site.type = convertedTo.lookup(call);
  auto isOfSite = [&](const SizeTerms::Term &term) {
    return definitionOf(term.type) == definitionOf(site.type);
  };
  if (!terms.empty() && llvm::none_of(terms, isOfSite))
    site.type = terms.front().certainType();
  if (!definitionOf(site.type))
    return;
  // Where no size is named, the struct most likely heads something larger, unless it is a buffer.
  bool hasTail = terms.empty()
                     ? !isConstant || endsInFlexibleArray(context, definitionOf(site.type))
                     : hasSum && llvm::none_of(terms, [&](const SizeTerms::Term &term) {
                         return isOfSite(term) && term.isMultiplied;
                       });
  site.flags |= hasTail ? CF_ALLOCATION_TAIL : 0;
  if (function.starts_with("std::") || function.starts_with("__gnu_cxx::"))
    site.allocator = "std::allocator";
  else if (site.allocator.empty())
    site.allocator = call->getDirectCallee() ? "operator new" : "a function pointer";
  mark(slot, site, 1, factors);
}

void AllocationFinder::mark(Slot slot, AllocationSite site, uint64_t constantFactor,
                            ArrayRef<Slot> factors) {
  const RecordDecl *held = usersStructIn(context, site.type);
  if (context.getSourceManager().isInSystemHeader(site.origin.location))
    site.flags |= CF_ALLOCATION_CONTAINER;
  std::optional<uint32_t> index = catalogue.allocate(held ? held : definitionOf(site.type), site);
  if (!index)
    return;
  unsigned markedCount = 0;
  for (Slot factor : factors) {
    // Code generation may fold a constant, and its mark with it.
    if (Expr::EvalResult result; cast<Expr>(*factor)->EvaluateAsInt(result, context)) {
      constantFactor *= result.Val.getInt().getLimitedValue();
    } else {
      builder.markFactor(factor, *index);
      markedCount++;
    }
  }
  builder.markAllocation(slot, *index, constantFactor, markedCount);
}

} // namespace cachefrag

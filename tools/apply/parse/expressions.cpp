#include "parse/expressions.h"

#include "frontend/pins/effects.h"
#include "parse/facts.h"
#include "support/numbers.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cachefrag {
namespace {

uint64_t hashText(StringRef text) { return cf_hash_bytes(text.data(), text.size()); }

uint64_t combine(uint64_t left, uint64_t right) { return cf_mix(cf_mix(left + 1) + right); }

bool isZero(const Stmt *value) {
  const auto *number = dyn_cast<IntegerLiteral>(value);
  return (number && number->getValue().isZero()) ||
         isa<ImplicitValueInitExpr, NoInitExpr, CXXScalarValueInitExpr, CXXNullPtrLiteralExpr>(
             value);
}

// What sets an expression apart from others of its class, but for its operands.
uint64_t hashDetail(const Stmt *value) {
  if (const auto *number = dyn_cast<IntegerLiteral>(value))
    return number->getValue().getLimitedValue();
  if (const auto *number = dyn_cast<FloatingLiteral>(value))
    return llvm::hash_value(number->getValue());
  if (const auto *character = dyn_cast<CharacterLiteral>(value))
    return character->getValue();
  if (const auto *truth = dyn_cast<CXXBoolLiteralExpr>(value))
    return truth->getValue();
  if (const auto *text = dyn_cast<clang::StringLiteral>(value))
    return hashText(text->getBytes());
  if (const auto *reference = dyn_cast<DeclRefExpr>(value))
    return reference->getDecl()->getIdentifier() ? hashText(reference->getDecl()->getName()) : 0;
  if (const auto *member = dyn_cast<MemberExpr>(value))
    return hashText(member->getMemberNameInfo().getAsString());
  if (const auto *binary = dyn_cast<BinaryOperator>(value))
    return binary->getOpcode();
  if (const auto *unary = dyn_cast<UnaryOperator>(value))
    return unary->getOpcode();
  return 0;
}

// __LINE__, __COUNTER__ and the like, whose values follow the text.
bool isMadeByPreprocessor(const Stmt *value, const SourceManager &sources) {
  if (isa<PredefinedExpr, SubstNonTypeTemplateParmExpr>(value))
    return true;
  if (!isa<IntegerLiteral, clang::StringLiteral, DeclRefExpr>(value) ||
      !value->getBeginLoc().isMacroID())
    return false;
  return sources.isWrittenInScratchSpace(sources.getSpellingLoc(value->getBeginLoc()));
}

bool isMove(const Expr *value) {
  return value->isXValue() && isa<CallExpr, ExplicitCastExpr>(value);
}

// The variable that is the object, or that holds it as a member or element.
const DeclRefExpr *rootOf(const Expr *place) {
  for (;;) {
    place = place->IgnoreParenImpCasts();
    if (const auto *member = dyn_cast<MemberExpr>(place); member && !member->isArrow())
      place = member->getBase();
    else if (const auto *element = dyn_cast<ArraySubscriptExpr>(place))
      place = element->getBase();
    else
      return dyn_cast<DeclRefExpr>(place);
  }
}

bool isInOwnInitialiser(const DeclRefExpr *reference, const SourceManager &sources) {
  const auto *variable = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
  return variable && variable->getInit() && variable->getEndLoc().isValid() &&
         sources.isPointWithin(sources.getExpansionLoc(reference->getLocation()),
                               sources.getExpansionLoc(variable->getLocation()),
                               sources.getExpansionRange(variable->getEndLoc()).getEnd());
}

} // namespace

std::vector<Part> partsOf(const Expr *list) {
  const auto *braced = dyn_cast<InitListExpr>(list);
  std::vector<Part> parts;
  for (const Stmt *value : list->children())
    parts.push_back({cast_or_null<Expr>(value), nullptr, parts.size()});
  if (const RecordDecl *record = list->getType()->getAsRecordDecl()) {
    const auto *derived = dyn_cast<CXXRecordDecl>(record);
    size_t next = derived ? derived->getNumBases() : 0;
    if (record->isUnion() && braced && !parts.empty())
      parts[next++].field = braced->getInitializedFieldInUnion();
    for (const FieldDecl *field : record->fields())
      if (next < parts.size() && (field->getIdentifier() || !field->isBitField()))
        parts[next++].field = field;
  }
  llvm::erase_if(parts, [](const Part &part) { return !part.value; });
  return parts;
}

uint64_t ValueHasher::hashList(const Expr *list) {
  if (auto known = lists.find(list); known != lists.end())
    return known->second;
  uint64_t sum = 0;
  for (const Part &part : partsOf(list)) {
    StringRef name = part.field ? part.field->getName() : "";
    if (uint64_t value = hash(part.value); value && !name.starts_with(PaddingPrefix))
      sum += combine(part.field ? hashText(name) : part.index, value);
  }
  if (const RecordDecl *record = list->getType()->getAsRecordDecl(); record && sum)
    sum = combine(hashText(record->getName()), sum);
  return lists[list] = sum;
}

uint64_t ValueHasher::hash(const Stmt *value) {
  if (const auto *expression = dyn_cast_or_null<Expr>(value))
    value = expression->IgnoreImplicitAsWritten();
  if (!value)
    return 0;
  if (isMadeByPreprocessor(value, context.getSourceManager()))
    return 1;
  if (isZero(value))
    return 0;
  if (const auto *list = dyn_cast<InitListExpr>(value))
    return hashList(list->isSemanticForm() ? list : list->getSemanticForm());
  if (const auto *list = dyn_cast<CXXParenListInitExpr>(value))
    return hashList(list);
  uint64_t result = combine(value->getStmtClass(), hashDetail(value));
  for (const Stmt *operand : value->children())
    result = combine(result, hash(operand));
  return result;
}

Effects::Effects(const Expr *value, const ASTContext &context, const AddressUses &addressUses,
                 old_pins::EffectFinder &callees)
    : context(context), addressUses(addressUses), callees(callees) {
  add(value);
}

bool Effects::affects(const Effects &other) const {
  return readsOwnObject || (writesMemory && (other.readsMemory || other.writesMemory)) ||
         llvm::any_of(writtenLocals, [&](const VarDecl *local) {
           return other.readLocals.count(local) || other.writtenLocals.count(local);
         });
}

// A variable that nothing but its own name can reach.
const VarDecl *Effects::asUnsharedLocal(const Expr *place) const {
  const auto *reference = dyn_cast<DeclRefExpr>(place->IgnoreParens());
  const auto *variable = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
  if (!variable || !variable->hasLocalStorage() || !variable->getType()->isScalarType())
    return nullptr;
  auto uses = addressUses.find(variable);
  return uses != addressUses.end() && uses->second == 0 ? variable : nullptr;
}

void Effects::addRead(const Expr *place) {
  if (isInOwnInitialiser(rootOf(place), context.getSourceManager()))
    readsOwnObject = true;
  else if (place->getType().isVolatileQualified())
    writesMemory = true;
  else if (const VarDecl *local = asUnsharedLocal(place))
    readLocals.insert(local);
  else if (!place->getType().isConstQualified() || place->isValueDependent() ||
           !place->isEvaluatable(context))
    readsMemory = true;
}

void Effects::addWrite(const Expr *place) {
  if (const VarDecl *local = asUnsharedLocal(place))
    writtenLocals.insert(local);
  else
    writesMemory = true;
}

void Effects::add(const Stmt *statement) {
  const auto *value = dyn_cast_or_null<Expr>(statement);
  if (!statement || isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(statement))
    return;
  if (const auto *preset = dyn_cast<CXXDefaultInitExpr>(statement))
    add(preset->getExpr());
  else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(statement))
    add(argument->getExpr());
  else if (const auto *cast = dyn_cast<CastExpr>(statement);
           cast && cast->getCastKind() == CK_LValueToRValue)
    addRead(cast->getSubExpr());
  else if (const auto *binary = dyn_cast<BinaryOperator>(statement);
           binary && binary->isAssignmentOp())
    addWrite(binary->getLHS());
  else if (const auto *unary = dyn_cast<UnaryOperator>(statement);
           unary && unary->isIncrementDecrementOp())
    addWrite(unary->getSubExpr());
  else if (isa<VAArgExpr, AtomicExpr, CXXDeleteExpr, CXXThrowExpr, StmtExpr, CoroutineSuspendExpr>(
               statement) ||
           (value && isMove(value)))
    writesMemory = true;
  else if (isa<CallExpr, CXXConstructExpr>(statement))
    addCall(value);
  for (const Stmt *operand : statement->children())
    add(operand);
}

void Effects::addCall(const Expr *call) {
  if (!call->isValueDependent() && call->isEvaluatable(context))
    return;
  readsMemory = true;
  writesMemory |= callees.of(call).changesAnything();
  for (const Stmt *operand : call->children())
    if (isInOwnInitialiser(rootOf(cast<Expr>(operand)), context.getSourceManager()))
      readsOwnObject = true;
}

} // namespace cachefrag

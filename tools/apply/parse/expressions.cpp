#include "parse/expressions.h"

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

} // namespace cachefrag

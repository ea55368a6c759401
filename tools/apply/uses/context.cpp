#include "uses/context.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cachefrag {

const Subject *UseContext::find(const RecordDecl *record) const {
  record = record ? record->getDefinition() : nullptr;
  auto found =
      llvm::find_if(subjects, [&](const Subject &subject) { return subject.record == record; });
  return found == subjects.end() ? nullptr : &*found;
}

const Subject *UseContext::find(QualType type) const { return find(pins::definitionOf(type)); }

const Subject *UseContext::pointedTo(QualType type) const {
  return !type.isNull() && type->isPointerType() ? find(type->getPointeeType()) : nullptr;
}

const Subject *UseContext::reachedFrom(QualType type) const {
  while (!type.isNull()) {
    type = pins::plainType(type);
    if (type->isRecordType())
      return find(type);
    if (const auto *called = type->getAs<FunctionType>())
      type = called->getReturnType();
    else
      type = type->isArrayType() ? ast.getBaseElementType(type) : type->getPointeeType();
  }
  return nullptr;
}

const Subject *UseContext::ownerOf(const Decl *declaration) const {
  const auto *field = dyn_cast_or_null<FieldDecl>(declaration);
  const Subject *owner = field ? find(owningRecord(field)) : nullptr;
  return owner && owner->fields->count(field->getNameAsString()) ? owner : nullptr;
}

std::vector<const Subject *> UseContext::within(QualType type) const {
  std::vector<const Subject *> found;
  if (type.isNull() || type->isDependentType())
    return found;
  for (const Layout *layout : definitions.within(pins::plainType(type)))
    for (const Subject &subject : subjects)
      if (subject.layout == layout)
        found.push_back(&subject);
  return found;
}

void UseContext::bar(const Subject &subject, unsigned forms, const Twine &reason,
                     SourceLocation location, StringRef field) const {
  bool isInSystemHeader = location.isInvalid() || ast.getSourceManager().isInSystemHeader(location);
  subject.uses->obstacles.push_back(
      {forms, reason.str(), locator.place(location), field.str(), isInSystemHeader});
}

void UseContext::barWithin(QualType type, unsigned forms, const Twine &reason,
                           SourceLocation location) const {
  for (const Subject *subject : within(type))
    bar(*subject, forms, reason, location);
}

Span UseContext::spanOf(SourceRange range) const {
  const SourceManager &sources = ast.getSourceManager();
  CharSourceRange text =
      Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range), sources, ast.getLangOpts());
  if (text.isInvalid())
    return {};
  Position start = locator.spelling(text.getBegin());
  return {start.file, {start.offset, sources.getFileOffset(text.getEnd())}};
}

const Stmt *UseContext::parentOf(const Stmt *node) const {
  auto above = std::find(path.rbegin(), path.rend(), node);
  while (above != path.rend() && ++above != path.rend())
    if (!isa<ParenExpr, ImplicitCastExpr, FullExpr>(*above))
      return *above;
  return nullptr;
}

bool UseContext::isOnlyDefinition(const FunctionDecl *defined) const {
  return defined->doesThisDeclarationHaveABody() && !defined->isTemplated() && !defined->isWeak() &&
         ast.GetGVALinkageForFunction(defined) == GVA_StrongExternal;
}

bool UseContext::isInSizeof() const {
  return llvm::any_of(path, [](const Stmt *node) { return isa<UnaryExprOrTypeTraitExpr>(node); });
}

bool hasPart(const Stmt *whole, llvm::function_ref<bool(const Stmt *)> test) {
  return whole && (test(whole) || llvm::any_of(whole->children(), [&](const Stmt *part) {
                     return hasPart(part, test);
                   }));
}

bool isUntypedPointer(QualType type) {
  return type->isVoidPointerType() ||
         (type->isPointerType() && pins::isByte(type->getPointeeType()));
}

StringRef libraryCallee(const Stmt *node) {
  const auto *call = dyn_cast_or_null<CallExpr>(node);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  if (!callee ||
      (!callee->getBuiltinID() && llvm::none_of(callee->redecls(), pins::isInSystemHeader)))
    return "";
  return callee->getIdentifier() ? callee->getName() : "an operator";
}

} // namespace cachefrag

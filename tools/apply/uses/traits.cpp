#include "uses/traits.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cachefrag {
namespace {

bool mayChangeBySplit(StringRef trait) {
  static constexpr StringRef Topics[] = {"trivial", "pod",    "literal", "layout",   "copy",
                                         "move",    "assign", "nothrow", "swappable"};
  trait = trait.ltrim('_');
  return (trait.starts_with("is_") || trait.starts_with("has_")) &&
         llvm::any_of(Topics, [&](StringRef topic) { return trait.contains(topic); });
}

// A library asks only to choose among ways that have the same result.
void readQuestion(UseContext &context, StringRef trait, QualType type, SourceLocation location) {
  if (mayChangeBySplit(trait) && location.isValid() &&
      !context.ast.getSourceManager().isInSystemHeader(location))
    context.barWithin(type.getNonReferenceType(), SplitByMembers,
                      "a split may change what " + trait + " says of it", location);
}

template <typename Instance>
void readInstance(UseContext &context, const Instance *instance, SourceLocation location) {
  ArrayRef<TemplateArgument> arguments = instance->getTemplateArgs().asArray();
  if (!arguments.empty() && arguments.front().getKind() == TemplateArgument::Type &&
      pins::isInStandardLibrary(instance))
    readQuestion(context, pins::identifierOf(instance), arguments.front().getAsType(), location);
}

} // namespace

// A concept or a discarded overload leaves no other trace of its question.
void readTraits(UseContext &context, const Decl *declaration) {
  if (const auto *record = dyn_cast<ClassTemplateSpecializationDecl>(declaration))
    readInstance(context, record, record->getPointOfInstantiation());
  else if (const auto *variable = dyn_cast<VarTemplateSpecializationDecl>(declaration))
    readInstance(context, variable, variable->getPointOfInstantiation());
}

void readTraits(UseContext &context, const Expr *expression) {
  if (const auto *builtin = dyn_cast<TypeTraitExpr>(expression); builtin && builtin->getNumArgs())
    readQuestion(context, getTraitSpelling(builtin->getTrait()), builtin->getArg(0)->getType(),
                 builtin->getExprLoc());
  else if (const auto *reference = dyn_cast<DeclRefExpr>(expression))
    if (const auto *variable = dyn_cast<VarTemplateSpecializationDecl>(reference->getDecl()))
      readInstance(context, variable, reference->getLocation());
}

void readTraits(UseContext &context, TypeLoc written) {
  if (const auto *record =
          dyn_cast_or_null<ClassTemplateSpecializationDecl>(written.getType()->getAsRecordDecl()))
    readInstance(context, record, written.getBeginLoc());
}

} // namespace cachefrag

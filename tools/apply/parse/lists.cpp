#include "parse/lists.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cachefrag {
namespace {

Step stepTo(const Part &part, const Expr *list, const Definitions &definitions) {
  if (part.field)
    return definitions.stepTo(part.field);
  return {list->getType()->isRecordType() ? Step::Base : Step::Element, part.index, "", {}};
}

// Finds what each written element initialises, by where its value went in the semantic form.
class PathFinder {
public:
  PathFinder(const InitListExpr *written, const Definitions &definitions,
             std::vector<ListElement> &elements)
      : definitions(definitions), elements(elements) {
    for (unsigned index = 0; index < written->getNumInits(); index++) {
      const Expr *value = written->getInit(index);
      if (const auto *designated = dyn_cast<DesignatedInitExpr>(value)) {
        elements[index].designators = designated->size();
        value = designated->getInit();
      }
      unplaced.emplace(value->getBeginLoc(), index);
    }
  }

  void descend(const InitListExpr *list) {
    for (const Part &part : partsOf(list)) {
      path.push_back(stepTo(part, list, definitions));
      const auto *inner = dyn_cast<InitListExpr>(part.value);
      if (inner && !inner->getSyntacticForm() && inner->getNumInits())
        descend(inner);
      else if (!isa<CXXDefaultInitExpr>(part.value))
        place(part.value);
      path.pop_back();
    }
  }

private:
  // The elements of an expanded parameter pack share a location, and come in order.
  void place(const Expr *value) {
    SourceLocation start = value->getBeginLoc();
    if (const auto *construction = dyn_cast<CXXConstructExpr>(value->IgnoreImplicit());
        construction && !unplaced.count(start))
      start = construction->getNumArgs() && !construction->isListInitialization()
                  ? construction->getArg(0)->getBeginLoc()
                  : construction->getParenOrBraceRange().getBegin();
    auto element = unplaced.lower_bound(start);
    if (element == unplaced.end() || element->first != start)
      return;
    elements[element->second].path = path;
    unplaced.erase(element);
  }

  const Definitions &definitions;
  std::vector<ListElement> &elements;
  std::multimap<SourceLocation, unsigned> unplaced;
  std::vector<Step> path;
};

bool isZeroIdiom(const InitListExpr *written) {
  if (written->getNumInits() != 1)
    return false;
  const auto *number = dyn_cast<IntegerLiteral>(written->getInit(0)->IgnoreImpCasts());
  return number && number->getValue().isZero();
}

bool reachesWantedStruct(const ListElement &element) {
  return llvm::any_of(element.path, [](const Step &step) { return step.layout.id != 0; });
}

// The struct, or the template for it, that a type in a template names.
const RecordDecl *namedRecord(QualType type) {
  if (const RecordDecl *record = type->getAsRecordDecl())
    return record;
  const auto *specialisation = type->getAs<TemplateSpecializationType>();
  const TemplateDecl *name =
      specialisation ? specialisation->getTemplateName().getAsTemplateDecl() : nullptr;
  return name ? dyn_cast_or_null<RecordDecl>(name->getTemplatedDecl()) : nullptr;
}

const FieldDecl *outermostField(const CXXCtorInitializer *initialiser) {
  if (const IndirectFieldDecl *indirect = initialiser->getIndirectMember())
    return cast<FieldDecl>(indirect->chain().front());
  return initialiser->getMember();
}

} // namespace

List ListReader::startList(List::Kind kind, SourceLocation anchor, SourceLocation start) const {
  List list;
  list.kind = kind;
  list.anchor = locator.spelling(anchor);
  list.place = locator.place(start);
  list.dialect = dialectOf(context.getLangOpts());
  return list;
}

ListElement ListReader::locate(SourceLocation anchor, SourceRange range) const {
  Frame frame = locator.frame(anchor);
  ListElement element;
  element.first = locator.firstOffset(frame, range.getBegin());
  element.last = locator.lastOffset(frame, range.getEnd());
  return element;
}

void ListReader::finish(List list, SourceLocation anchor) {
  if (llvm::any_of(list.elements, reachesWantedStruct))
    facts.lists.push_back(std::move(list));
  else if (list.anchor.file && (anchor.isMacroID() || context.getLangOpts().CPlusPlus))
    facts.otherLists.insert(list.anchor);
}

void ListReader::noteValue(const Expr *list) {
  if (uint64_t hash = hasher.hash(list))
    facts.values.push_back({hash, locator.place(list->getBeginLoc())});
}

void ListReader::noteSpan(const Layout &layout, SourceRange range) {
  Position first = locator.spelling(range.getBegin());
  Position last = locator.spelling(range.getEnd());
  if (first.file && first.file == last.file && range.getBegin().isFileID())
    facts.initialiserSpans.push_back(
        {layout.key.definition, first.file, {first.offset, last.offset}});
}

void ListReader::readBraces(const InitListExpr *semantic) {
  if (semantic->isTransparent())
    return;
  const InitListExpr *written = semantic->getSyntacticForm();
  if (!written || written->getRBraceLoc().isInvalid())
    return;
  noteValue(semantic);
  if (!written->getNumInits())
    return;
  SourceLocation anchor = written->getRBraceLoc();
  List list = startList(List::Braces, anchor, written->getLBraceLoc());
  const std::set<Layout *> &contained = definitions.within(semantic->getType());
  if (!contained.empty()) {
    list.isZero = isZeroIdiom(written);
    for (const Expr *value : written->inits())
      list.elements.push_back(locate(anchor, value->getSourceRange()));
    PathFinder(written, definitions, list.elements).descend(semantic);
  }
  bool isUnclear = llvm::any_of(list.elements, [](const ListElement &element) {
    return element.path.empty() && !element.designators;
  });
  for (Layout *layout : contained) {
    noteSpan(*layout, written->getSourceRange());
    if (isUnclear && !layout->members.empty())
      layout->constraints.push_back(
          {CF_PIN_PREFIX, 0, static_cast<uint32_t>(layout->members.size() - 1),
           "an initialiser has a value by position that is overridden or left over", list.place});
  }
  finish(std::move(list), anchor);
}

void ListReader::readParentheses(const CXXParenListInitExpr *semantic) {
  noteValue(semantic);
  SourceLocation anchor = semantic->getEndLoc();
  List list = startList(List::Parentheses, anchor, semantic->getBeginLoc());
  std::vector<Part> parts = partsOf(semantic);
  parts.resize(std::min(parts.size(), semantic->getUserSpecifiedInitExprs().size()));
  for (const Part &part : parts) {
    list.elements.push_back(locate(anchor, part.value->getSourceRange()));
    list.elements.back().path = {stepTo(part, semantic, definitions)};
  }
  finish(std::move(list), anchor);
}

void ListReader::readConstructor(const CXXConstructorDecl *constructor) {
  const Layout *layout = definitions.find(constructor->getParent());
  if (!layout || constructor->isTemplateInstantiation() || constructor->isDefaulted() ||
      !constructor->doesThisDeclarationHaveABody())
    return;
  std::map<int, const CXXCtorInitializer *> written;
  for (const CXXCtorInitializer *initialiser : constructor->inits())
    if (initialiser->isWritten())
      written[initialiser->getSourceOrder()] = initialiser;
  SourceLocation anchor = constructor->getLocation();
  List list = startList(List::Constructor, anchor, anchor);
  for (auto [order, initialiser] : written) {
    const FieldDecl *field = outermostField(initialiser);
    list.elements.push_back(locate(anchor, initialiser->getSourceRange()));
    list.elements.back().path = {field ? definitions.stepTo(field) : Step{Step::Base, 0, "", {}}};
  }
  if (const Stmt *body = constructor->getBody())
    noteSpan(*layout, {anchor, body->getBeginLoc()});
  finish(std::move(list), anchor);
}

void ListReader::readUnresolved(QualType type, const InitListExpr *written) {
  if (const ArrayType *array = type->getAsArrayTypeUnsafe()) {
    for (const Expr *value : written->inits())
      if (const auto *inner = dyn_cast<InitListExpr>(value))
        readUnresolved(array->getElementType(), inner);
    return;
  }
  List list = startList(List::Unresolved, written->getRBraceLoc(), written->getLBraceLoc());
  if (!list.anchor.file)
    return;
  // A list for a template parameter must keep working for types that no unit has given it yet.
  if (type->getAs<TemplateTypeParmType>())
    facts.otherLists.insert(list.anchor);
  const Layout *layout = definitions.find(namedRecord(type));
  if (!layout || layout->members.empty() || written->getNumInits() < 2)
    return;
  list.elements.resize(1);
  list.elements.back().path = {{Step::Field, layout->members.size() - 1, "", layout->key}};
  facts.lists.push_back(std::move(list));
}

} // namespace cachefrag

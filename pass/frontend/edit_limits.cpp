#include "frontend/edit_limits.h"

#include "records/generated_files.h"
#include "records/record_description.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/FileSystem.h"

#include <map>

using namespace clang;

namespace cachefrag {
namespace {

class LimitFinder : public RecursiveASTVisitor<LimitFinder> {
public:
  explicit LimitFinder(const ASTContext &context) : sources(context.getSourceManager()) {
    SmallString<0> directory;
    if (!llvm::sys::fs::real_path(".", directory))
      unitDirectories.insert(directory.str().str());
  }

  std::vector<EditLimit> limits;

  void readDefinition(const RecordDecl *record) {
    const auto *instance = dyn_cast<CXXRecordDecl>(record);
    const RecordDecl *pattern = instance ? instance->getTemplateInstantiationPattern() : nullptr;
    pattern = pattern ? pattern : record;
    SourceLocation brace = pattern->getBraceRange().getBegin();
    if (!isUsers(record) || brace.isInvalid())
      return;
    while (sources.isMacroArgExpansion(brace))
      brace = sources.getImmediateSpellingLoc(brace);
    std::string reason = brace.isMacroID() ? "a macro defines it" : whyGeneratedAt(brace);
    if (reason.empty() && isHeldByModule(pattern))
      reason = HeldByModule;
    if (!reason.empty())
      limits.push_back({record, CF_PIN_PREFIX, nullptr, nullptr, reason, pattern->getLocation()});
    else if (pattern->getBraceRange().getBegin().isFileID())
      readBody(record, pattern);
  }

  // NOLINTBEGIN(readability-identifier-naming): the names are those that Clang calls.
  bool TraverseDecl(Decl *declaration) {
    return (declaration && sources.isInSystemHeader(declaration->getLocation())) ||
           RecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitInitListExpr(const InitListExpr *written) {
    const InitListExpr *semantic = written->isSemanticForm() ? written : written->getSemanticForm();
    const RecordDecl *record = semantic->getType()->getAsRecordDecl();
    if (!isUsers(record) || record->field_empty() || written->getNumInits() < 2 ||
        llvm::any_of(written->inits(),
                     [](const Expr *value) { return isa<DesignatedInitExpr>(value); }))
      return true;
    if (std::string reason = whyFixed(written);
        !reason.empty() && listedRecords.insert(record).second) {
      const FieldDecl *last = nullptr;
      for (const FieldDecl *field : record->fields())
        last = field->getFieldIndex() < written->getNumInits() ? field : last;
      limits.push_back({record, CF_PIN_PREFIX, nullptr, last, reason, written->getBeginLoc()});
    }
    return true;
  }
  // NOLINTEND(readability-identifier-naming)

private:
  bool isUsers(const RecordDecl *record) const {
    return isDescribable(record) && !record->isUnion() &&
           !sources.isInSystemHeader(record->getLocation());
  }

  std::string whyGeneratedAt(SourceLocation location) {
    FileID file = sources.getFileID(sources.getSpellingLoc(location));
    auto [known, isNew] = generatedFiles.try_emplace(file);
    SmallString<0> path;
    if (auto entry = sources.getFileEntryRefForID(file);
        isNew && entry && !llvm::sys::fs::real_path(entry->getName(), path))
      known->second = whyGenerated(path, sources.getBufferData(file), unitDirectories);
    return known->second.empty() ? "" : "it lies in a generated file (" + known->second + ")";
  }

  // Whether one of the directives stands between two places of one file.
  bool hasDirective(SourceLocation from, SourceLocation to, ArrayRef<StringRef> names) const {
    auto [file, begin] = sources.getDecomposedLoc(sources.getExpansionRange(from).getEnd());
    auto [endFile, end] = sources.getDecomposedExpansionLoc(to);
    if (file.isInvalid() || file != endFile || begin >= end)
      return false;
    for (StringRef rest = sources.getBufferData(file).slice(begin, end); !rest.empty();) {
      rest = rest.split('\n').second.ltrim();
      if (rest.consume_front("#") &&
          llvm::any_of(names, [&](StringRef name) { return rest.ltrim().starts_with(name); }))
        return true;
    }
    return false;
  }

  // The place in the struct's own file, which for an included field is that of the #include.
  SourceLocation placeIn(FileID file, SourceLocation location) const {
    location = sources.getExpansionLoc(location);
    while (location.isValid() && sources.getFileID(location) != file)
      location = sources.getIncludeLoc(sources.getFileID(location));
    return location;
  }

  // An instance of a template has the fields of its pattern, in their order.
  void readBody(const RecordDecl *record, const RecordDecl *pattern) {
    std::vector<const FieldDecl *> fields(record->field_begin(), record->field_end());
    FileID file = sources.getFileID(pattern->getBraceRange().getBegin());
    SourceLocation done = pattern->getBraceRange().getBegin();
    bool followsDirective = false;
    size_t count = 0;
    for (const Decl *declaration : pattern->decls()) {
      if (declaration->isImplicit() && !isa<FieldDecl>(declaration))
        continue;
      followsDirective |= hasDirective(std::exchange(done, declaration->getEndLoc()),
                                       declaration->getBeginLoc(), {"pragma", "undef", "include"});
      if (!isa<FieldDecl>(declaration) || count == fields.size())
        continue;
      const FieldDecl *field = fields[count];
      if (std::exchange(followsDirective, false) && count)
        limits.push_back({record, CF_PIN_BARRIER, field, field,
                          "no field can cross the directive above this one", field->getLocation()});
      if (count &&
          placeIn(file, fields[count - 1]->getLocation()) == placeIn(file, field->getLocation()))
        keepTogether(record, fields[count - 1], field);
      keepAfterItsType(record, ArrayRef(fields).take_front(count++), field);
    }
  }

  void keepTogether(const RecordDecl *record, const FieldDecl *previous, const FieldDecl *field) {
    if (!limits.empty() && limits.back().kind == CF_PIN_BLOCK && limits.back().last == previous)
      limits.back().last = field;
    else
      limits.push_back({record, CF_PIN_BLOCK, previous, field,
                        "one macro or #include declares several fields", previous->getLocation()});
  }

  void keepAfterItsType(const RecordDecl *record, ArrayRef<const FieldDecl *> earlier,
                        const FieldDecl *field) {
    const TagDecl *type = field->getType()->getBaseElementTypeUnsafe()->getAsTagDecl();
    if (!type || type->getLexicalDeclContext() != record || type->isFreeStanding())
      return;
    for (const FieldDecl *other : earlier)
      if (other->getBeginLoc().isValid() &&
          sources.isPointWithin(type->getLocation(), other->getBeginLoc(), other->getEndLoc())) {
        limits.push_back({record, CF_PIN_ORDER, other, field,
                          "a field uses a type that an earlier field's declaration defines",
                          field->getLocation()});
        return;
      }
  }

  std::string whyFixed(const InitListExpr *written) {
    if (written->getLBraceLoc().isInvalid() || written->getLBraceLoc().isMacroID())
      return "";
    if (!whyGeneratedAt(written->getLBraceLoc()).empty())
      return "a generated file initialises it by position";
    for (unsigned index = 1; index < written->getNumInits(); index++) {
      SourceLocation end = written->getInit(index - 1)->getEndLoc();
      SourceLocation next = written->getInit(index)->getBeginLoc();
      if (next.isMacroID() && sources.getExpansionLoc(end) == sources.getExpansionLoc(next))
        return "a macro hides the commas of an initialiser";
      if (hasDirective(end, next, {""}))
        return "an initialiser goes by position, and holds a directive";
    }
    return "";
  }

  const SourceManager &sources;
  std::set<std::string> unitDirectories;
  std::map<FileID, std::string> generatedFiles;
  std::set<const RecordDecl *> listedRecords; // a table may have thousands of rows
};

} // namespace

std::vector<EditLimit> findEditLimits(ASTContext &context, ArrayRef<const RecordDecl *> records) {
  LimitFinder finder(context);
  for (const RecordDecl *record : records)
    finder.readDefinition(record);
  finder.TraverseDecl(context.getTranslationUnitDecl());
  return std::move(finder.limits);
}

} // namespace cachefrag

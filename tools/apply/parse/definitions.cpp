#include "parse/definitions.h"

#include "frontend/edit_limits.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cachefrag {
namespace {

// The declaration whose text defines the struct.
const RecordDecl *patternOf(const RecordDecl *record) {
  const auto *cxxRecord = dyn_cast<CXXRecordDecl>(record);
  const RecordDecl *pattern = cxxRecord ? cxxRecord->getTemplateInstantiationPattern() : nullptr;
  return pattern ? pattern : record;
}

bool isWanted(const RecordDecl *record, const WantedStructs &wanted) {
  PresumedLoc place =
      record->getASTContext().getSourceManager().getPresumedLoc(patternOf(record)->getLocation());
  if (place.isValid() &&
      wanted.lines.count({llvm::sys::path::filename(place.getFilename()).str(), place.getLine()}))
    return true;
  return wanted.names.count(record->getIdentifier() ? record->getNameAsString()
                                                    : simpleName(describeRecord(record).name));
}

Member::OmittedValue omissionOf(const FieldDecl *field) {
  QualType type = field->getType();
  if (field->hasInClassInitializer())
    return Member::DefaultValue;
  if (type->isReferenceType() || type->isIncompleteArrayType())
    return Member::Unspellable;
  if (type->isEnumeralType())
    return Member::Enumeration;
  if (type->isArithmeticType())
    return Member::Number;
  if (type->isScalarType())
    return Member::Pointer;
  return type->isAggregateType() || type->isVectorType() ? Member::Aggregate : Member::Object;
}

Access accessOf(const Decl *declaration) {
  if (declaration->getAccess() == AS_private)
    return Access::Private;
  return declaration->getAccess() == AS_protected ? Access::Protected : Access::Public;
}

// Those that later members may use. A nested struct's enumerators, and in C its tags, count too.
void collectNames(const Decl *declaration, std::vector<std::string> &names) {
  const auto *tag = dyn_cast<TagDecl>(declaration);
  if (tag && !tag->isThisDeclarationADefinition() && !tag->isFreeStanding())
    return;
  if (const auto *named = dyn_cast<NamedDecl>(declaration); named && named->getIdentifier())
    names.push_back(named->getNameAsString());
  if (tag)
    for (const Decl *inner : tag->decls())
      if (isa<TagDecl, EnumConstantDecl>(inner) && !inner->isImplicit())
        collectNames(inner, names);
}

bool mustInitialiseAll(const RecordDecl *record) {
  return llvm::any_of(record->decls(), [](const Decl *declaration) {
    if (const auto *befriended = dyn_cast<FriendDecl>(declaration))
      declaration = befriended->getFriendDecl();
    const FunctionDecl *function = declaration ? declaration->getAsFunction() : nullptr;
    if (!function || function->isImplicit())
      return false;
    if (isa<CXXConstructorDecl>(function))
      return function->isUserProvided();
    return function->getOverloadedOperator() == OO_EqualEqual && function->isDefaulted();
  });
}

class DefinitionReader {
public:
  DefinitionReader(const RecordDecl *record, Locator &locator)
      : record(record), pattern(patternOf(record)), context(record->getASTContext()),
        locator(locator), frame(locator.frame(pattern->getBraceRange().getBegin())) {}

  Layout read() {
    RecordDescription description = describeRecord(record);
    layout.key = {locator.spelling(pattern->getBraceRange().getBegin()), description.id};
    layout.name = description.name;
    layout.place = locator.place(pattern->getLocation());
    layout.sizeBytes = description.sizeBytes;
    layout.alignBytes = description.alignBytes;
    for (const MemberDescription &member : description.members)
      layout.members.push_back(readMember(member));
    layout.obstacle = findObstacle();
    if (layout.obstacle.empty()) {
      readTraits();
      for (const Decl *declaration : pattern->decls())
        readDeclaration(declaration);
    }
    return std::move(layout);
  }

private:
  std::string findObstacle() const {
    if (!layout.key.definition.file)
      return "it is defined in a system header";
    if (context.getSourceManager().getLocForStartOfFile(frame.text).isInvalid())
      return "a macro defines it";
    if (!locator.isWrittenIn(frame, pattern->getBraceRange().getEnd()))
      return "a macro or another file closes its definition";
    if (isHeldByModule(pattern))
      return HeldByModule.str();
    return "";
  }

  Member readMember(const MemberDescription &description) const {
    Member member;
    member.name = description.name;
    member.layout = description.layout;
    const FieldDecl *field = description.declaration;
    if (!field)
      return member;
    PrintingPolicy policy = context.getPrintingPolicy();
    policy.AnonymousTagLocations = false;
    // Canonical types would show array bounds that follow from the sizes of other structs.
    member.type = context.getBaseElementType(field->getType()).getAsString(policy);
    member.offset = field->isBitField() && !field->getIdentifier()
                        ? locator.lastOffset(frame, field->getEndLoc())
                        : locator.firstOffset(frame, field->getLocation());
    member.omission = omissionOf(field);
    member.access = accessOf(field);
    return member;
  }

  void readTraits() {
    layout.dialect = dialectOf(context.getLangOpts());
    layout.closingBrace = locator.firstOffset(frame, pattern->getBraceRange().getEnd());
    if (locator.isWrittenIn(frame, pattern->getInnerLocStart()))
      layout.keyword = locator.firstOffset(frame, pattern->getInnerLocStart());
    const RecordDecl *outermost = pattern;
    while (const auto *outer = dyn_cast<RecordDecl>(outermost->getLexicalDeclContext()))
      outermost = outer;
    if (outermost->getBraceRange().getEnd().isFileID())
      layout.outermostClosingBrace =
          locator.firstOffset(frame, outermost->getBraceRange().getEnd());
    layout.isClass = pattern->isClass();
    layout.isTemplate = pattern != record;
    layout.isInHeader = frame.text != context.getSourceManager().getMainFileID();
    if (const auto *cxxRecord = dyn_cast<CXXRecordDecl>(record)) {
      layout.isStandardLayout = cxxRecord->isStandardLayout();
      layout.isAggregate = cxxRecord->isAggregate();
    }
    layout.mustInitialiseAll = mustInitialiseAll(pattern);
    if (record->getIdentifier()) {
      layout.aliases.insert(record->getNameAsString());
      layout.spelling = record->getKindName().str() + " " + layout.name;
    } else if (const TypedefNameDecl *name = record->getTypedefNameForAnonDecl()) {
      layout.spelling = name->getNameAsString();
    }
  }

  // The declarator starts at the earliest of its name and the punctuation that wraps it.
  unsigned declaratorOffset(const FieldDecl *field) const {
    if (!field->getIdentifier() || !field->getTypeSourceInfo())
      return NoOffset;
    std::vector<SourceLocation> parts = {field->getLocation()};
    for (TypeLoc type = field->getTypeSourceInfo()->getTypeLoc(); type;
         type = type.getNextTypeLoc()) {
      if (type.getAs<MemberPointerTypeLoc>())
        return NoOffset;
      if (type.getAs<PointerTypeLoc>() || type.getAs<ReferenceTypeLoc>() ||
          type.getAs<ParenTypeLoc>() || type.getAs<BlockPointerTypeLoc>())
        parts.push_back(type.getLocalSourceRange().getBegin());
    }
    unsigned earliest = NoOffset;
    for (SourceLocation part : parts) {
      if (!locator.isWrittenIn(frame, part))
        return NoOffset;
      earliest = std::min(earliest, locator.firstOffset(frame, part));
    }
    return earliest;
  }

  unsigned bodyOffset(const FunctionDecl *function) const {
    if (!function->doesThisDeclarationHaveABody() || function->isDefaulted() ||
        !function->getBody())
      return NoOffset;
    unsigned offset = locator.firstOffset(frame, function->getBody()->getBeginLoc());
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
      for (const CXXCtorInitializer *initialiser : constructor->inits())
        if (initialiser->isWritten())
          offset = std::min(offset, locator.firstOffset(frame, initialiser->getSourceLocation()));
    return offset;
  }

  void readDeclaration(const Decl *source) {
    const auto *field = dyn_cast<FieldDecl>(source);
    const auto *tag = dyn_cast<RecordDecl>(source);
    if (source->isImplicit() && !field && !(tag && tag->isAnonymousStructOrUnion()))
      return;
    Declaration declaration;
    declaration.first = locator.firstOffset(frame, source->getBeginLoc());
    declaration.last = locator.lastOffset(frame, source->getEndLoc());
    Range inside = {layout.key.definition.offset + 1, layout.closingBrace};
    if (!inside.contains(declaration.first) || !inside.contains(declaration.last)) {
      if (field)
        layout.obstacle = "a macro declares its fields together with its braces";
      return;
    }
    const auto *befriended = dyn_cast<FriendDecl>(source);
    const Decl *subject = befriended ? befriended->getFriendDecl() : source;
    if (field) {
      declaration.kind = Declaration::Field;
      declaration.declarator = declaratorOffset(field);
    } else if (isa<AccessSpecDecl>(source)) {
      declaration.kind = Declaration::Label;
    } else if (const FunctionDecl *function = subject ? subject->getAsFunction() : nullptr) {
      declaration.kind = Declaration::Function;
      declaration.body = bodyOffset(function);
    }
    declaration.access = accessOf(source);
    collectNames(source, declaration.names);
    layout.declarations.push_back(std::move(declaration));
  }

  const RecordDecl *record, *pattern;
  const ASTContext &context;
  Locator &locator;
  Frame frame;
  Layout layout;
};

} // namespace

std::string simpleName(StringRef name) {
  std::string word;
  int depth = 0;
  bool isBroken = false;
  for (char byte : name) {
    depth += static_cast<int>(byte == '<') - static_cast<int>(byte == '>');
    if (depth > 0 || (isASCII(byte) && !isAsciiIdentifierContinue(byte, /*AllowDollar=*/true))) {
      isBroken = true;
      continue;
    }
    if (std::exchange(isBroken, false))
      word.clear();
    word += byte;
  }
  return word;
}

void Definitions::consider(const RecordDecl *record, const WantedStructs &wanted) {
  if (!isDescribable(record) || indices.count(record) || !isWanted(record, wanted))
    return;
  indices[record] = facts.layouts.size();
  indices.try_emplace(patternOf(record), facts.layouts.size());
  facts.layouts.push_back(DefinitionReader(record, locator).read());
}

Layout *Definitions::find(const RecordDecl *record) const {
  auto known = indices.find(record ? record->getDefinition() : nullptr);
  return known == indices.end() ? nullptr : &facts.layouts[known->second];
}

const std::set<Layout *> &Definitions::within(QualType type) {
  const RecordDecl *record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  record = record ? record->getDefinition() : nullptr;
  auto [known, isNew] = contents.try_emplace(record);
  std::set<Layout *> &found = known->second;
  if (!isNew || !record)
    return found;
  auto include = [&](QualType part) {
    const std::set<Layout *> &inner = within(part);
    found.insert(inner.begin(), inner.end());
  };
  if (Layout *layout = find(record))
    found.insert(layout);
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
    for (const CXXBaseSpecifier &base : derived->bases())
      include(base.getType());
  for (const FieldDecl *field : record->fields())
    include(field->getType());
  return found;
}

Step Definitions::stepTo(const FieldDecl *field) const {
  Step step = {Step::Field, field->getFieldIndex(), field->getNameAsString(), {}};
  if (const Layout *layout = find(field->getParent())) {
    step.layout = layout->key;
    step.index += llvm::count_if(
        layout->members, [](const Member &member) { return member.layout.flags & CF_MEMBER_BASE; });
  }
  return step;
}

} // namespace cachefrag

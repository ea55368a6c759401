#include "storage/changes.h"

#include "parse/definitions.h"
#include "project/constraints.h"
#include "project/coverage.h"
#include "storage/allocators.h"
#include "storage/functions.h"
#include "storage/members.h"
#include "text/directives.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace cachefrag {
namespace {

bool mayRelease(StringRef word) {
  return word.contains_insensitive("free") || word.contains_insensitive("realloc") ||
         word == "delete";
}

// Those with a definition that no unit compiled, and in which a word passes the test. Each comes
// with the units that could see such a definition.
std::map<StringRef, Project::Units> findInactiveMacros(Project &project,
                                                       llvm::function_ref<bool(StringRef)> test) {
  std::map<StringRef, Project::Units> macros;
  Coverage coverage(project);
  for (const SourceFile *file : builtFiles(project))
    for (const Token &token : file->tokens())
      if (StringRef macro = definedName(*file, token);
          !macro.empty() &&
          llvm::any_of(file->tokens(withDirective(&token)),
                       [&](const Token &word) {
                         return word.kind == Token::Word && !word.is(macro) && test(word.text);
                       }) &&
          coverage.isInactive({file, token.begin}))
        macros[macro].merge(project.unitsReading(file));
  return macros;
}

class ChangeWriter {
public:
  ChangeWriter(const Survey &survey, Rewrite &rewrite)
      : survey(survey), project(survey.project), target(survey.target), change(target.change),
        layout(survey.layout), uses(survey.uses), rewrite(rewrite) {}

  bool write() {
    target.suggestion = nullptr;
    if (target.definitions.size() > 1)
      return survey.refuse("another file defines it alike", target.definitions.back()->place);
    if (target.alternative && target.alternative->isLikely)
      return survey.refuse("another configuration may use another definition",
                           target.alternative->place);
    if (target.record->flags & CF_STRUCT_UNION)
      return survey.refuse("it is a union", layout.place);
    if (change.kind == Change::PadElements)
      return padElements();
    if (layout.spelling.empty())
      return survey.refuse("it has no name", layout.place);
    if (change.kind == Change::Pool)
      return pool();
    return change.kind == Change::Split ? split() : align();
  }

private:
  bool pool() {
    rewrite.outcome = "pooled";
    if (uses.newCount && !layout.dialect.c) {
      if (!canAddMembers() || !canPoolByMembers())
        return false;
      writePoolMembers(survey, rewrite);
      if (!target.outsideUse.empty())
        rewrite.notes.push_back(target.abiNote());
      return true;
    }
    FunctionRequest request;
    std::string whyNone = takeUsableAllocations({Call::AllocatesOne}, request);
    if (request.calls.empty())
      return refuseWithoutAllocation(whyNone, "no `new`, and no direct call of malloc or a "
                                              "wrapper, is seen to allocate a single object");
    return survey.isPrivateToBuild() && takeReleases(request) &&
           writeFunctions(survey, request, rewrite);
  }

  bool split() {
    rewrite.outcome = "split";
    bool isClass = !layout.dialect.c && uses.isConstructed &&
                   !survey.hasCall({Call::AllocatesOne, Call::AllocatesArray});
    if (!canNest() || !survey.hasOneLayout() || !survey.isFreeOfLayoutPins() ||
        !survey.allows(isClass ? SplitByMembers : SplitByFunctions) || !survey.isPrivateToBuild() ||
        !survey.seesAllFieldUses() || !isParsedForSplit())
      return false;
    if (std::optional<Place> raw = findRawMemory(project, uses))
      return survey.refuse("memory from elsewhere is used as one", *raw);
    std::string prefix = isClass ? splitByMembers() : splitByFunctions();
    if (prefix.empty())
      return false;
    if (rewrite.pool != Rewrite::NoPool)
      rewrite.outcome += " and pooled";
    std::map<Position, std::string> names;
    for (const FieldUse &use : uses.fieldUses)
      names.emplace(use.name, use.field);
    return llvm::all_of(
        names, [&](const auto &name) { return replaceWord(name.first, prefix + name.second); });
  }

  bool align() {
    rewrite.outcome = "aligned to " + std::to_string(change.alignBytes) + " bytes";
    bool byType = !layout.dialect.c && uses.isConstructed && uses.staticArrays.empty() &&
                  !survey.hasCall({Call::AllocatesOne, Call::AllocatesArray});
    if (byType && !change.aligned)
      return survey.refuse(UnpredictableReason, layout.place);
    target.suggestion = byType ? change.aligned : change.padded;
    if (target.suggestion && (!survey.hasOneLayout() || !survey.isFreeOfLayoutPins()))
      return false;
    if (target.suggestion && hasFlexibleArray())
      return survey.refuse("it ends in a flexible array", layout.place);
    if (byType)
      return survey.allows(AlignedType) && survey.isParsedWhere([](StringRef word) {
        return word.contains_insensitive("alloc") || word == "sizeof";
      });
    return alignMemory();
  }

  // The type keeps its alignment, so an object that lies elsewhere is as right as it was.
  bool alignMemory() {
    bool isPooled = survey.isAlsoTo(Change::Pool);
    FunctionRequest request;
    request.alignBytes = change.alignBytes;
    std::string whyNone = takeUsableAllocations(
        {Call::AllocatesArray, isPooled ? Call::AllocatesArray : Call::AllocatesOne}, request);
    if (request.calls.empty() && uses.staticArrays.empty() && !isPooled)
      return refuseWithoutAllocation(whyNone, "no static array holds it, and no call of malloc or "
                                              "of a wrapper is seen to allocate it");
    for (Position bracket : uses.staticArrays)
      if (!replaceWord(bracket,
                       "] __attribute__((aligned(" + std::to_string(change.alignBytes) + ")))"))
        return false;
    return request.calls.empty() ||
           (usesTheLibrarysHeap() && writeFunctions(survey, request, rewrite));
  }

  bool padElements() {
    rewrite.outcome = "each element of " + llvm::join(change.fields, ", ") + " has its own line";
    if (!survey.hasOneLayout() || !survey.isFreeOfLayoutPins() || !survey.allows(PaddedElements) ||
        !survey.seesAllFieldUses() ||
        !survey.isParsedWhere([&](StringRef word) { return change.fields.count(word.str()); }) ||
        !llvm::all_of(change.fields, [&](const std::string &field) { return padArray(field); }))
      return false;
    if (!target.outsideUse.empty())
      rewrite.notes.push_back("changes an ABI, and how other code names the elements: " +
                              target.outsideUse);
    // The zero would be an element's, which now needs braces of its own.
    for (const auto &[start, list] : uses.zeroLists)
      if (change.fields.count(list.field) && survey.whyUneditable(list.span).empty())
        rewrite.edits.push_back(
            replace(*start.file, list.span.range, layout.dialect.c ? "{{0}}" : "{}"));
    std::set<Position> brackets;
    for (const FieldUse &use : uses.fieldUses)
      if (use.bracket.file)
        brackets.insert(use.bracket);
    return llvm::all_of(brackets,
                        [&](Position bracket) { return replaceWord(bracket, "].value"); });
  }

  // `long counts[16];` becomes `struct { long value; char padding[56]; } counts[16];`.
  bool padArray(const std::string &field) {
    const SourceFile &file = survey.home();
    auto declaration = llvm::find_if(layout.declarations, [&](const Declaration &one) {
      return one.kind == Declaration::Field && llvm::is_contained(one.names, field);
    });
    auto member =
        llvm::find_if(layout.members, [&](const Member &one) { return one.name == field; });
    if (declaration == layout.declarations.end() || member == layout.members.end() ||
        !uses.fields.count(field) || !uses.fields.at(field).elementBytes)
      return survey.refuse(field + " is no plain array of the struct's own", layout.place);
    const NamedField &array = uses.fields.at(field);
    const Token *name = file.tokenAt(member->offset);
    bool isAlone = llvm::count_if(layout.declarations, [&](const Declaration &other) {
                     return other.first == declaration->first;
                   }) == 1;
    if (!isAlone || !name->is(field) || !file.nextCode(name)->is("[") ||
        file.previousCode(name)->is("("))
      return survey.refuse("the declaration of " + field + " cannot be rewritten",
                           file.place(member->offset));
    // An element may start anywhere that its alignment allows.
    uint64_t paddingBytes =
        change.elementBytes > array.elementBytes
            ? change.elementBytes - array.elementBytes
            : survey.lineBytes - std::min<uint64_t>(array.elementAlignBytes, survey.lineBytes - 1);
    Edit edit = replace(file, {declaration->first, name->end}, "struct { ");
    edit.text.copy({declaration->first, name->begin});
    edit.text.write("value; char " + PaddingPrefix + "[" + std::to_string(paddingBytes) +
                    "]; /* against false sharing */ } " + field);
    rewrite.edits.push_back(std::move(edit));
    return true;
  }

  bool replaceWord(Position word, const std::string &text) {
    rewrite.edits.push_back(replace(*word.file, *word.file->tokenAt(word.offset), text));
    rewrite.useCount++;
    return survey.canEdit(word);
  }

  bool hasFlexibleArray() const {
    return llvm::any_of(layout.members, [](const Member &member) {
      return member.layout.flags & CF_MEMBER_FLEXIBLE;
    });
  }

  // Why the call cannot be replaced, or nothing.
  std::string whyUnusable(const Call &call) const {
    std::string reason;
    if (call.kind != Call::Clears)
      reason = findAllocator(project, call.unit, call.callee).whyOther;
    if (reason.empty())
      reason = survey.whyUneditable(call.whole);
    return reason.empty() ? "" : reason + " (" + call.place.describe() + ")";
  }

  // The others do no harm as they are. It gives the reason for the first of those.
  std::string takeUsableAllocations(std::initializer_list<Call::Kind> kinds,
                                    FunctionRequest &request) {
    std::string first;
    for (const Call &call : uses.calls) {
      if (!llvm::is_contained(kinds, call.kind))
        continue;
      std::string reason = whyUnusable(call);
      if (reason.empty())
        request.calls.push_back(call);
      else
        rewrite.notes.push_back("an allocation stays as it is: " + reason);
      first = first.empty() ? reason : first;
    }
    return first;
  }

  // Gives the most exact reason that is known.
  bool refuseWithoutAllocation(const std::string &whyUnusable, const std::string &whyUnseen) const {
    if (whyUnusable.empty() && uses.unfollowedAllocation)
      return survey.refuse(
          "its allocator may be no wrapper of malloc, since it is called through a "
          "pointer, or is a template or part of a class or namespace",
          *uses.unfollowedAllocation);
    return survey.refuse(whyUnusable.empty() ? whyUnseen : whyUnusable);
  }

  bool usesTheLibrarysHeap() const {
    std::optional<Place> own = findOwnDefinition(project, {"malloc", "calloc", "free"});
    return !own || survey.refuse("the program has a malloc of its own", *own);
  }

  // What holds for a pool of either form.
  bool canPool() const {
    // Each instance of a template gets the same code.
    for (const Layout *one : target.layouts) {
      std::string subject = one->name == layout.name ? "it" : one->name;
      if (one->sizeBytes < sizeof(void *) && change.kind == Change::Pool)
        return survey.refuse(subject + " is smaller than the pointer that chains freed objects",
                             layout.place);
      if (one->alignBytes > survey.lineBytes)
        return survey.refuse(subject + " is aligned to more than a cache line", layout.place);
    }
    // Only malloc's own locks are released in the child.
    if (std::optional<Place> fork = findCall(project, {"fork"}))
      if (findCall(project, {"pthread_create", "thrd_create", "thread", "jthread", "async"}) ||
          llvm::any_of(builtFiles(project), [](const SourceFile *file) {
            return StringRef(file->text).contains("std::thread");
          }))
        return survey.refuse("the program has threads, and one may hold the pool's lock at a fork",
                             *fork);
    if (std::optional<Place> call = findCall(project, {"set_new_handler"}))
      return survey.refuse("a new_handler would gain no memory by freeing pooled objects", *call);
    return survey.isFreeOfDoubts();
  }

  bool takeReleases(FunctionRequest &request) {
    if (!canPool() || !usesTheLibrarysHeap() || !survey.allows(PoolByFunctions))
      return false;
    if (std::optional<Place> call = findCall(project, {"malloc_usable_size", "tdestroy"}))
      return survey.refuse("a function that cannot be followed may take it for malloc's", *call);
    for (const auto &[parameter, place] : uses.untypedArguments)
      if (!uses.typedParameters.count(parameter))
        return survey.refuse("it is passed to a function without a prototype", place);
    std::set<StringRef> wrappers;
    for (const Call &call : uses.calls) {
      if (call.kind != Call::Releases)
        continue;
      if (Allocator callee = findAllocator(project, call.unit, call.callee);
          callee.role != Allocator::Releases) {
        // Under other macros it may free what it now leaves alone.
        if (mayRelease(call.callee.name))
          return survey.refuse(callee.whyOther, call.place);
        continue;
      }
      if (std::string reason = survey.whyUneditable(call.whole); !reason.empty())
        return survey.refuse("a release cannot be rewritten: " + reason, call.place);
      wrappers.insert(call.callee.name);
      request.calls.push_back(call);
    }
    rewrite.pool = Rewrite::InPlaceOfMalloc;
    rewrite.bases = uses.bases;
    auto releases = [&](StringRef word) { return mayRelease(word) || wrappers.count(word); };
    return survey.isParsedWhere(releases) && reachesNoInactiveMacro(releases);
  }

  // As in `#ifdef TIDY / #define DROP(p) free(p) / #else / #define DROP(p)`.
  bool reachesNoInactiveMacro(llvm::function_ref<bool(StringRef)> releases) const {
    std::map<StringRef, Project::Units> macros = findInactiveMacros(project, releases);
    for (const auto &[span, variables] : uses.scopes)
      for (const Token &name : span.file->tokens(span.range)) {
        const Token *open = span.file->nextCode(&name);
        auto macro = macros.find(name.text);
        if (macro == macros.end() || !open->is("(") ||
            llvm::none_of(project.unitsReading(span.file),
                          [&](size_t unit) { return macro->second.count(unit); }))
          continue;
        for (const Token *word = open, *end = closingBracket(*span.file, open); word < end; word++)
          if (word[1].isOneOf({",", ")"}) &&
              (variables.count(word->text.str()) || uses.handles.count(word->text.str())))
            return survey.refuse("under other macros, " + name.text.str() + " may free it",
                                 span.file->place(name.begin));
      }
    return true;
  }

  bool canAddMembers() const {
    if (!layout.dialect.cxx11)
      return survey.refuse("the new members need C++11", layout.place);
    if (std::optional<Place> own = findOwnDefinition(project, {"new", "delete"}))
      return survey.refuse("the program has an operator new or delete of its own", *own);
    return layout.spelling != layout.name || survey.refuse("only a typedef names it", layout.place);
  }

  bool canPoolByMembers() const {
    // What one module frees would never return to another's pool, which would grow without bound.
    if (uses.isHidden && target.record->exported_by && !uses.isDeleted)
      return survey.refuse(
          "its visibility is hidden, so each module would have its own pool, and " +
          target.outsideUse);
    return survey.canShareFunctions() && canPool() && survey.allows(PoolByMembers) &&
           survey.isParsedWhere([](StringRef word) { return word == "operator"; });
  }

  bool isParsedForSplit() const {
    return survey.isParsedWhere(
        [&](StringRef word) {
          return change.fields.count(word.str()) || layout.aliases.count(word.str()) ||
                 word.contains_insensitive("alloc") || word.starts_with("mem") || word == "sizeof";
        },
        /*variablesMatter=*/true);
  }

  // Each declaration has to go into the nested struct whole, and mean the same there.
  bool canNest() const {
    if (!change.coldLast)
      return survey.refuse(UnpredictableReason, layout.place);
    if (hasFlexibleArray())
      return survey.refuse("it ends in a flexible array", layout.place);
    auto isCold = [&](uint32_t member) { return change.members.count(member) > 0; };
    size_t coldCount = 0;
    for (const Item &item : target.outlines.front().items) {
      if (llvm::none_of(item.members, isCold))
        continue;
      coldCount += llvm::count_if(item.members, isCold);
      bool definesType =
          layout.dialect.cxx && llvm::any_of(layout.declarations, [&](const Declaration &one) {
            return one.kind == Declaration::Other && !one.names.empty() &&
                   item.code.contains(one.first);
          });
      if (item.branch || item.isConditional || item.isBarrier || definesType ||
          (item.declarators.empty() && !llvm::all_of(item.members, isCold)))
        return survey.refuse("a cold field stands under #if, or shares its declaration",
                             survey.home().place(item.code.begin));
    }
    if (coldCount != change.members.size())
      return survey.refuse("a base class cannot move out", layout.place);
    return (coldCount && coldCount < layout.members.size()) ||
           survey.refuse("some fields have to stay, and some to move out", layout.place);
  }

  // A cold part that comes first gets its values early, and a hot field's initialiser may wipe
  // them.
  bool canClearByMembers() const {
    for (const Call &call : uses.calls) {
      if (call.kind != Call::Clears)
        continue;
      if (std::string reason = whyUnusable(call); !reason.empty())
        return survey.refuse(reason);
      if (target.suggestion != change.coldLast)
        return survey.refuse("memset clears it, and its cold part cannot come last", call.place);
    }
    return true;
  }

  bool isAlwaysDestroyed() const {
    std::optional<Place> jump =
        uses.plainLocal ? findCall(project, {"setjmp", "_setjmp", "sigsetjmp", "__builtin_setjmp",
                                             "longjmp", "_longjmp", "siglongjmp"})
                        : std::nullopt;
    return !jump || survey.refuse("the jump at " + jump->describe() +
                                      " may leave an object behind, whose cold part would leak",
                                  *uses.plainLocal);
  }

  std::string splitByMembers() {
    bool honoursLast = findBroken(*target.record, *change.coldLast, target.constraints).empty();
    target.suggestion = honoursLast && !uses.needsFieldsFirst ? change.coldLast : change.coldFirst;
    if (!canAddMembers() || !canClearByMembers() || !isAlwaysDestroyed() ||
        (uses.newCount && !canPoolByMembers()))
      return "";
    rewrite.needsOwnMemory = true;
    return writeColdMembers(survey, uses.newCount > 0, rewrite);
  }

  bool takeAllCalls(FunctionRequest &request) {
    for (const Call &call : uses.calls) {
      if (call.kind == Call::Releases)
        continue;
      if (std::string reason = whyUnusable(call); !reason.empty())
        return survey.refuse(reason);
      request.calls.push_back(call);
    }
    if (!survey.hasCall({Call::AllocatesOne, Call::AllocatesArray}))
      return refuseWithoutAllocation("",
                                     "no call of malloc, or of a wrapper, is seen to allocate it");
    return !survey.hasCall({Call::AllocatesOne}) || takeReleases(request);
  }

  bool canKeepColdPartsBehind() const {
    for (uint32_t member : change.members)
      if (layout.members[member].layout.align_bytes > sizeof(void *))
        return survey.refuse(layout.members[member].name + " is aligned to more than a pointer",
                             layout.place);
    // A sort would then move a cold field away from under its address.
    for (const auto &[field, place] : uses.keptAddresses)
      if (uses.sorting && change.fields.count(field))
        return survey.refuse("it is sorted at " + uses.sorting->describe() +
                                 ", and the address of " + field + " may be kept",
                             place);
    return true;
  }

  // The pointer comes last, where the chain of freed objects leaves it alone.
  std::string splitByFunctions() {
    target.suggestion = change.coldLast;
    FunctionRequest request;
    request.coldTag = unusedName(simpleName(layout.name) + "_cold", builtFiles(project));
    request.coldPointer = unusedName("cold", filesWithFields(survey));
    if (!canKeepColdPartsBehind() || !takeAllCalls(request) ||
        !writeFunctions(survey, request, rewrite))
      return "";
    rewrite.needsOwnMemory = true;
    rewrite.nest = startNest(survey);
    rewrite.nest->linesBefore = {
        "/* Rarely used, and kept apart so that the objects are small. A copy would share them. */",
        "struct " + request.coldTag + " {"};
    rewrite.nest->linesAfter = {"} *" + request.coldPointer + ";"};
    return request.coldPointer + "->";
  }

  const Survey &survey;
  Project &project;
  Target &target;
  const Change &change;
  const Layout &layout;
  const Uses &uses;
  Rewrite &rewrite;
};

} // namespace

bool writeChange(const Survey &survey, Rewrite &rewrite) {
  return ChangeWriter(survey, rewrite).write();
}

} // namespace cachefrag

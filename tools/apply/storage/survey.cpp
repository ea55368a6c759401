#include "storage/survey.h"

#include "parse/definitions.h"
#include "project/constraints.h"
#include "project/coverage.h"
#include "storage/additions.h"
#include "storage/allocators.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

template <typename Container> void addAll(Container &to, const Container &from) {
  to.insert(from.begin(), from.end());
}

bool isSame(const Place &left, const Place &right) {
  return left.line == right.line && left.path == right.path;
}

// The size, and each member's name and offset. An id would also differ between C and C++.
std::string describeShape(const Layout &layout) {
  std::string shape = std::to_string(layout.sizeBytes);
  for (const Member &member : layout.members)
    shape += " " + member.name + "@" + std::to_string(member.layout.offset_bits);
  return shape;
}

} // namespace

Survey::Survey(Project &project, Target &target, ArrayRef<Target *> all, uint32_t lineBytes)
    : project(project), target(target), layout(*target.definitions.front()), lineBytes(lineBytes),
      all(all) {
  std::map<Position, std::set<std::string>> typesByCall;
  for (const auto &[unit, facts] : project.facts) {
    if (!facts.uses)
      continue;
    for (const auto &[key, more] : facts.uses->structs)
      if (target.has(key))
        merge(unit, more);
    for (const auto &[position, types] : facts.uses->typesByCall)
      addAll(typesByCall[position], types);
  }
  for (Call &call : uses.calls)
    if (typesByCall[call.whole.start()].size() > 1)
      call.whole.file = nullptr;
}

void Survey::mergeCall(size_t unit, Call call) {
  call.unit = unit;
  auto known = llvm::find_if(uses.calls, [&](const Call &other) {
    return call.whole.file ? other.whole.start() == call.whole.start()
                           : !other.whole.file && isSame(other.place, call.place);
  });
  if (known != uses.calls.end() && known->kind == call.kind &&
      known->callee.name == call.callee.name)
    return;
  // Under other macros the same text calls something else.
  if (known != uses.calls.end())
    known->whole.file = call.whole.file = nullptr;
  uses.calls.push_back(std::move(call));
}

void Survey::merge(size_t unit, const Uses &more) {
  const std::set<std::string> &fields = target.change.fields;
  for (const Obstacle &obstacle : more.obstacles)
    if (obstacle.field.empty() || fields.count(obstacle.field))
      uses.obstacles.push_back(obstacle);
  for (const Call &call : more.calls)
    mergeCall(unit, call);
  llvm::copy_if(more.fieldUses, std::back_inserter(uses.fieldUses),
                [&](const FieldUse &use) { return fields.count(use.field); });
  llvm::append_range(uses.constructors, more.constructors);
  llvm::append_range(uses.conversions, more.conversions);
  llvm::append_range(uses.scopes, more.scopes);
  addAll(uses.fields, more.fields);
  addAll(uses.namesakes, more.namesakes);
  addAll(uses.otherMentions, more.otherMentions);
  addAll(uses.probes, more.probes);
  addAll(uses.zeroLists, more.zeroLists);
  addAll(uses.staticArrays, more.staticArrays);
  addAll(uses.handles, more.handles);
  addAll(uses.bases, more.bases);
  addAll(uses.typedParameters, more.typedParameters);
  addAll(uses.untypedArguments, more.untypedArguments);
  addAll(uses.keptAddresses, more.keptAddresses);
  uses.sorting = uses.sorting ? uses.sorting : more.sorting;
  uses.plainLocal = uses.plainLocal ? uses.plainLocal : more.plainLocal;
  if (!uses.unfollowedAllocation)
    uses.unfollowedAllocation = more.unfollowedAllocation;
  uses.needsFieldsFirst |= more.needsFieldsFirst;
  uses.newCount += more.newCount;
  uses.isConstructed |= more.isConstructed;
  uses.isGlobal &= more.isGlobal;
  uses.isHidden |= more.isHidden;
  uses.isDeleted |= more.isDeleted;
  if (project.isProfiled(unit) && (!more.calls.empty() || more.newCount || more.isDeleted))
    (project.isInSharedLibrary(unit) ? libraryUnit : programUnit) = unit;
}

bool Survey::refuse(const std::string &reason, const Place &place) const {
  target.refuse(place.path.empty() ? reason : reason + " (" + place.describe() + ")");
  return false;
}

bool Survey::allows(unsigned forms) const {
  const Obstacle *clearest = nullptr;
  for (const Obstacle &obstacle : uses.obstacles)
    if (obstacle.forms & forms &&
        (!clearest || (clearest->isInSystemHeader && !obstacle.isInSystemHeader)))
      clearest = &obstacle;
  return !clearest || refuse(clearest->reason, clearest->place);
}

bool Survey::isFreeOfLayoutPins() const {
  std::vector<Constraint> pins = target.constraints;
  llvm::erase_if(pins, [](const Constraint &pin) {
    return pin.origin == Constraint::Text || pin.kind == CF_PIN_ORDER;
  });
  return pins.empty() || refuse("it is pinned: " + describeObstacles(*target.record, pins));
}

bool Survey::isFreeOfDoubts() const {
  std::vector<Constraint> doubts = target.constraints;
  llvm::erase_if(doubts, [](const Constraint &pin) {
    return pin.origin != Constraint::Doubt || pin.kind != CF_PIN_PREFIX;
  });
  return doubts.empty() || refuse(describeObstacles(*target.record, doubts));
}

bool Survey::isPrivateToBuild() const {
  return target.outsideUse.empty() ||
         refuse("code outside the build may allocate or free it: " + target.outsideUse);
}

bool Survey::canShareFunctions() const {
  return !libraryUnit || !programUnit || (!uses.isHidden && !findCall(project, {"dlopen"})) ||
         refuse("both the program and a shared library allocate or free it (" +
                displayPath(project.units[*programUnit].mainFile) + " and " +
                displayPath(project.units[*libraryUnit].mainFile) + ")");
}

bool Survey::hasOneLayout() const {
  if (layout.isTemplate)
    return refuse("it is a template", layout.place);
  return llvm::none_of(all,
                       [&](const Target *other) {
                         return other->record != target.record && other->has(layout.key);
                       }) ||
         refuse("its definition has another layout that changes too", layout.place);
}

// A file that is built in several configurations has functions of its own in each. So has the
// other build that a unit under other macros stands for.
bool Survey::hasAllLayoutsIn(const SourceFile &file) const {
  using Shape = std::pair<std::string, bool>; // and whether a profiled unit has it
  std::set<Shape> own;
  std::map<Shape, size_t> unitsByShape;
  for (const auto &[unit, facts] : project.facts) {
    if (!facts.uses || project.units[unit].origin == Unit::OtherMacros)
      continue;
    for (const auto &[key, more] : facts.uses->structs) {
      if (!(key.definition == layout.key.definition) || more.calls.empty())
        continue;
      Shape shape = {describeShape(project.layouts.at(key)), project.isProfiled(unit)};
      unitsByShape.emplace(shape, unit);
      if (project.units[unit].mainFile == file.path)
        own.insert({shape, {shape.first, false}});
    }
  }
  for (const auto &[shape, unit] : unitsByShape)
    if (!own.empty() && !own.count(shape))
      return refuse("macros give it different layouts in " + displayPath(file.path) + " and " +
                    displayPath(project.units[unit].mainFile) +
                    ", and one function cannot serve both");
  return true;
}

std::string Survey::nameStem() const {
  std::string name = simpleName(layout.name);
  std::set<Position> earlier;
  for (const Target *other : all)
    if (other->change.kind != Change::Order && !other->definitions.empty() &&
        simpleName(other->record->name) == name)
      if (Position definition = other->definitions.front()->key.definition;
          definition < layout.key.definition)
        earlier.insert(definition);
  return earlier.empty()
             ? name
             : unusedName(name + "_" + std::to_string(earlier.size() + 1), builtFiles(project));
}

// A generator may leave code out, and its output may be stale.
static bool keepsEachUse(const SourceFile *generated, const SourceFile &origin, StringRef word) {
  return generated && findCodeWord(*generated, word).size() >= findCodeWord(origin, word).size();
}

bool Survey::isParsedWhere(llvm::function_ref<bool(StringRef word)> matters,
                           bool variablesMatter) const {
  std::set<Position> searched;
  for (const auto &[word, stretch, isVariable, generated] : target.unparsedWords) {
    const char *reason = "code that could not be parsed may use it";
    if (isVariable && variablesMatter)
      return refuse(reason, word.place());
    if (!searched.insert({word.file, stretch.begin}).second)
      continue;
    std::set<StringRef> checked;
    for (const Token &token : word.file->tokens(stretch))
      if (token.kind == Token::Word && matters(token.text) && checked.insert(token.text).second &&
          !keepsEachUse(generated, *word.file, token.text))
        return refuse(reason, word.file->place(token.begin));
  }
  return true;
}

// Such as in an argument that a macro drops, or in a macro that nothing uses.
bool Survey::mayMeanField(Position word) const {
  const SourceFile &file = *word.file;
  const Token *token = file.tokenAt(word.offset);
  const Token *previous = file.previousCode(token);
  bool isSelected = previous->isOneOf({".", "->"});
  if (token->kind != Token::Word)
    return false;
  if (token->inDirective)
    return isSelected && &file == &home();
  return (isSelected && uses.handles.count(file.previousCode(previous)->text.str())) ||
         llvm::any_of(uses.scopes, [&](const Scope &scope) {
           return scope.span.file == &file && scope.span.range.contains(word.offset) &&
                  (isSelected || scope.variables.count("this"));
         });
}

bool Survey::seesAllFieldUses() const {
  std::set<Position> parsed = uses.otherMentions;
  addAll(parsed, uses.namesakes);
  for (const FieldUse &use : uses.fieldUses) {
    if (uses.namesakes.count(use.name))
      return refuse("one word means both its field " + use.field + " and something else",
                    use.name.place());
    parsed.insert(use.name);
  }
  for (const auto &[word, field] : uses.probes)
    if (target.change.kind == Change::Split && target.change.fields.count(field) &&
        llvm::none_of(uses.fieldUses,
                      [word = word](const FieldUse &use) { return use.name == word; }))
      return refuse("a template may test whether it has the field " + field, word.place());
  std::set<Position> starts;
  for (size_t unit : target.units)
    for (const auto &[file, use] : project.facts.at(unit).files)
      starts.insert({file, 0});
  Coverage coverage(project);
  for (auto [file, start] : starts)
    for (const std::string &field : target.change.fields)
      for (unsigned offset : findWord(file->text, field))
        if (Position word = {file, offset};
            !parsed.count(word) && mayMeanField(word) && !coverage.isInactive(word))
          return refuse(field + " is named in code that was not compiled", word.place());
  return true;
}

std::string Survey::whyUneditable(Span span) const {
  if (!span.file)
    return "a macro or a template holds the call";
  if (std::string reason = project.whyUneditable(*span.file); !reason.empty())
    return reason;
  StringRef word = span.file->tokenAt(span.range.begin)->text;
  for (const auto &[unit, facts] : project.facts)
    if (facts.uses)
      for (const auto &[call, text] : facts.uses->quotations)
        if (call.file == span.file && call.range.contains(span.range.begin) &&
            StringRef(text).contains(word))
          return "a macro makes a string of the code";
  return "";
}

bool Survey::canEdit(Position word) const {
  std::string reason = whyUneditable({word.file, {word.offset, word.offset}});
  return reason.empty() || refuse(reason, word.place());
}

bool Survey::hasCall(std::initializer_list<Call::Kind> kinds) const {
  return llvm::any_of(uses.calls,
                      [&](const Call &call) { return llvm::is_contained(kinds, call.kind); });
}

bool Survey::isAlsoTo(Change::Kind kind) const {
  return llvm::any_of(all, [&](const Target *other) {
    return other->record == target.record && other->change.kind == kind && !other->isReplaced;
  });
}

} // namespace cachefrag

#include "storage/storage.h"

#include "parse/definitions.h"
#include "plan/verify.h"
#include "storage/allocators.h"
#include "storage/changes.h"
#include "storage/escapes.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

std::vector<const Layout *> findEditedLayouts(const Target &target,
                                              const std::map<size_t, UnitFacts> &edited) {
  const Layout &before = *target.definitions.front();
  std::vector<const Layout *> found;
  for (const auto &[unit, facts] : edited)
    for (const Layout &after : facts.layouts)
      if (after.name == before.name && after.place.path == before.place.path)
        found.push_back(&after);
  return found;
}

std::string describeNewSize(const Target &target, const std::map<size_t, UnitFacts> &edited) {
  uint64_t oldBytes = target.definitions.front()->sizeBytes;
  std::vector<const Layout *> layouts = findEditedLayouts(target, edited);
  if (layouts.empty() || layouts.front()->sizeBytes == oldBytes)
    return "";
  return ", " + std::to_string(layouts.front()->sizeBytes) + " bytes for " +
         std::to_string(oldBytes);
}

std::set<std::string> findFirstMembers(ArrayRef<const Layout *> layouts) {
  std::set<std::string> names;
  for (const Layout *layout : layouts)
    for (const Member &member : layout->members)
      if (member.layout.offset_bits == 0)
        names.insert(member.name);
  return names;
}

bool hasNewStart(const Target &target, const std::map<size_t, UnitFacts> &edited) {
  std::set<std::string> before = findFirstMembers(target.layouts);
  std::set<std::string> after = findFirstMembers(findEditedLayouts(target, edited));
  return !after.empty() &&
         llvm::none_of(after, [&](const std::string &name) { return before.count(name) > 0; });
}

} // namespace

bool StorageChanges::prepare(ArrayRef<Target *> targets) {
  planned.clear();
  for (Target *target : targets) {
    if (target->change.kind == Change::Order || target->isReplaced)
      continue;
    Survey survey(project, *target, targets, advisor.lineBytes());
    Rewrite rewrite;
    if (!writeChange(survey, rewrite))
      return false;
    planned.emplace_back(target, std::move(rewrite));
  }
  return true;
}

FurtherEdits StorageChanges::combine(ArrayRef<Planned> some) {
  FurtherEdits further;
  Additions additions;
  for (const auto &[target, rewrite] : some) {
    llvm::append_range(further.edits, rewrite.edits);
    additions.merge(rewrite.additions);
    if (rewrite.nest)
      further.nests.emplace(target, *rewrite.nest);
  }
  llvm::append_range(further.edits, additions.toEdits());
  return further;
}

// The first change with which the unit no longer compiles.
void StorageChanges::blame(size_t unit, const std::string &error,
                           llvm::function_ref<Draft(const FurtherEdits &)> redraft) {
  for (size_t count = 1; count < planned.size(); count++) {
    SourceFiles files;
    std::map<size_t, UnitFacts> after =
        parseEdited(project, {unit}, redraft(combine(ArrayRef(planned).take_front(count))), {},
                    /*needsPinFacts=*/false, files);
    if (std::string own = findNewError(project.facts.at(unit), after.at(unit)); !own.empty())
      return planned[count - 1].first->refuse(own);
  }
  planned.back().first->refuse(error);
}

bool StorageChanges::followAddresses(const std::map<size_t, UnitFacts> &edited,
                                     const Draft &draft) {
  if (llvm::none_of(planned, [](const Planned &one) {
        return one.second.pool != Rewrite::NoPool || one.second.needsOwnMemory;
      }))
    return true;
  bool hasThreadKeys = findCall(project, {"pthread_key_create", "tss_create"}).has_value();
  bool hasGuesses = llvm::any_of(project.facts, [&](const auto &entry) {
    return project.units[entry.first].origin != Unit::Built && entry.second.isParsed;
  });
  bool isSafe = true;
  for (bool withGuesses : {false, true}) {
    if (withGuesses && !hasGuesses)
      break;
    EditedProgram program(project, edited, draft.changes, withGuesses);
    for (auto &[target, rewrite] : planned) {
      std::string name = simpleName(target->record->name);
      if (rewrite.pool != Rewrite::NoPool)
        target->refuse(
            program.findRelease(name, rewrite.bases, hasThreadKeys, hasNewStart(*target, edited)));
      if (rewrite.pool == Rewrite::InPlaceOfMalloc && !withGuesses)
        target->refuse(program.findUntypedHolder(name, advisor.profile()));
      if (rewrite.needsOwnMemory && !withGuesses) {
        // What the new operator returns would look like such memory, so the old text has to do.
        target->refuse(rewrite.pool == Rewrite::InPlaceOfNew
                           ? EditedProgram(project, {}, {}, withGuesses).findForeignMemory(name)
                           : program.findForeignMemory(name));
        target->refuse(program.findLateUse(name, rewrite.hasColdBuffer));
      }
      isSafe &= target->isToEdit();
    }
  }
  return isSafe;
}

bool StorageChanges::finish(llvm::function_ref<Draft(const FurtherEdits &)> redraft, Draft &draft) {
  if (planned.empty())
    return true;
  draft = redraft(combine(planned));
  Project::Units readers;
  for (const FileChange &change : draft.changes)
    readers.merge(project.unitsReading(change.file));
  if (project.parse(readers))
    return false;
  WantedStructs wanted;
  wanted.names = project.wanted.names;
  SourceFiles files;
  std::map<size_t, UnitFacts> edited =
      parseEdited(project, readers, draft, wanted, /*needsPinFacts=*/true, files);
  for (const auto &[unit, after] : edited)
    if (std::string error = findNewError(project.facts.at(unit), after); !error.empty()) {
      blame(unit, error, redraft);
      return false;
    }
  if (!followAddresses(edited, draft))
    return false;
  for (const auto &[target, rewrite] : planned) {
    target->summary = rewrite.outcome + describeNewSize(*target, edited) + rewrite.describeCounts();
    for (const std::string &note : rewrite.notes)
      target->note(note);
  }
  return true;
}

} // namespace cachefrag

#include "plan/planner.h"

#include "parse/definitions.h"
#include "plan/abi.h"
#include "plan/unseen_code.h"
#include "plan/verify.h"
#include "project/constraints.h"
#include "uses/uses.h"

extern "C" {
#include "analysis/layout/resizing.h"
}

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

namespace cachefrag {
namespace {

bool changesSizeOrAlignment(const Target &target) {
  if (target.change.kind == Change::Split || target.change.kind == Change::PadElements)
    return true;
  return target.suggestion && (target.suggestion->size_bytes != target.record->size_bytes ||
                               target.suggestion->align_bytes > target.record->align_bytes);
}

class Planner {
public:
  Planner(Project &project, Advisor &advisor, std::vector<Target> &targets, bool assertLines,
          StorageSteps &storage)
      : project(project), advisor(advisor), targets(targets), storage(storage),
        assertedLineBytes(assertLines ? advisor.lineBytes() : 0) {}

  Draft run() {
    for (Target *target : toEdit())
      start(*target);
    requestUses();
    parseReaders();
    UnseenCode unseen(project, toEdit());
    unseen.parseWhatMatters();
    do
      parseReaders();
    while (unseen.parseHelpers(advisor.pins()));
    findOutsideUsers(project, toEdit());
    for (Target *target : toReorder())
      if (std::optional<Constraint> doubt = doubtOutsideInitialisers(project, *target);
          doubt && !advisor.pins().setsAside(*target->record, *doubt))
        addConstraint(target->constraints, *doubt);
    Draft draft = findCheckedDraft();
    unseen.noteTheRest();
    for (Target *target : toReorder())
      if (!target->outsideUse.empty())
        target->note(target->abiNote());
    return draft;
  }

private:
  // Each round parses more units, adds a constraint or drops a target, so the rounds come to an
  // end.
  Draft findCheckedDraft() {
    for (;;) {
      parseReaders();
      for (Target *target : toEdit())
        gatherConstraints(*target);
      markReplaced();
      if (!storage.prepare(toEdit()))
        continue;
      markReplaced();
      if (!honourHolders() || !honourConstraints())
        continue;
      auto redraft = [&](const FurtherEdits &further) {
        return draftEdits(project, toReorder(), assertedLineBytes, further);
      };
      Draft draft = redraft({});
      if (!draft.isComplete)
        continue;
      Project::Units readers;
      for (const FileChange &change : draft.changes)
        readers.merge(project.unitsReading(change.file));
      if (project.parse(readers))
        continue;
      std::vector<Fault> faults = findFaults(readers, draft);
      if (!faults.empty())
        resolveFaults(faults);
      else if (storage.finish(redraft, draft))
        return draft;
    }
  }

  // Units that had a fault are mended one by one, before all are parsed again.
  std::vector<Fault> findFaults(const Project::Units &readers, const Draft &draft) {
    for (; !faultyUnits.empty(); faultyUnits.erase(faultyUnits.begin()))
      if (std::vector<Fault> faults = verify(project, {*faultyUnits.begin()}, toReorder(), draft);
          !faults.empty())
        return faults;
    std::vector<Fault> faults = verify(project, readers, toReorder(), draft);
    // An error in a header shows in every unit that reads it.
    std::set<StringRef> reasons;
    for (const Fault &fault : faults)
      if (!fault.target && reasons.insert(fault.reason).second)
        faultyUnits.insert(fault.unit);
    return faults;
  }

  std::vector<Target *> toEdit() {
    std::vector<Target *> result;
    for (Target &target : targets)
      if (target.isToEdit())
        result.push_back(&target);
    return result;
  }

  std::vector<Target *> toReorder() {
    std::vector<Target *> result = toEdit();
    llvm::erase_if(result, [](const Target *target) { return !target->isToReorder(); });
    return result;
  }

  // A split takes the place of the struct's order, pool and alignment. An alignment that changes
  // the layout includes the order.
  void markReplaced() {
    for (Target &target : targets)
      target.isReplaced = llvm::any_of(targets, [&](const Target &other) {
        if (&other == &target || other.record != target.record || !other.isToEdit())
          return false;
        if (other.change.kind == Change::Split)
          return target.change.kind != Change::PadElements;
        return other.suggestion && target.change.kind == Change::Order;
      });
  }

  void requestUses() {
    UseRequest request;
    for (const Target *target : toEdit())
      if (target->change.kind != Change::Order)
        request[simpleName(target->record->name)].insert(target->change.fields.begin(),
                                                         target->change.fields.end());
    if (!request.empty())
      project.wanted.readUses = makeUseReader(std::move(request));
  }

  // What can be refused without parsing is, since a generated file is often huge.
  void start(Target &target) {
    const cf_struct &record = *target.record;
    if (const SourceFile *file = project.guessFile(record))
      target.refuse(project.whyUneditable(*file));
    if (!target.isToEdit())
      return;
    target.constraints = constraintsOf(record);
    target.units = project.unitsFor(record);
    project.wanted.names.insert(simpleName(record.name));
    project.wanted.lines.emplace(llvm::sys::path::filename(record.place.file), record.place.line);
  }

  // Parses until every unit that reads a target's definition is known.
  void parseReaders() {
    if (toEdit().empty())
      return;
    ProgramPins::parseUnitsWithoutFacts(project);
    Project::Units wanted;
    do {
      wanted.clear();
      for (Target *target : toEdit()) {
        findLayouts(*target);
        for (size_t unit : target->units)
          target->refuse(project.whyStale(unit));
        if (target->isToEdit())
          wanted.insert(target->units.begin(), target->units.end());
      }
    } while (project.parse(wanted));
    advisor.pins().constrainLayouts(project);
    for (Target *target : toEdit())
      shareOrderOfEarlier(*target);
    for (Target *target : toEdit()) {
      checkUnits(*target);
      checkDefinitions(*target);
    }
  }

  void findLayouts(Target &target) {
    target.definitions.clear();
    target.layouts.clear();
    for (const auto &[key, layout] : project.layouts)
      if (key.id == target.record->id && !layout.isGuessed)
        target.definitions.push_back(&layout);
    for (const Layout *definition : target.definitions) {
      Position position = definition->key.definition;
      for (const auto &[key, layout] : project.layouts)
        if (key.definition == position)
          target.layouts.push_back(&layout);
      if (position.file)
        target.units.merge(project.unitsReading(position.file));
    }
  }

  void shareOrderOfEarlier(Target &target) {
    for (const Target *earlier = targets.data(); earlier != &target; earlier++)
      if (earlier->isToEdit() && earlier->change.kind == target.change.kind &&
          llvm::any_of(target.definitions, [&](const Layout *layout) {
            return layout->obstacle.empty() && earlier->has(layout->key);
          }))
        target.sharesOrderOf = earlier;
  }

  // A database may hold units that nobody builds, and one that never meets the struct does no harm.
  void checkUnits(Target &target) {
    for (size_t unit : target.units) {
      const UnitFacts &facts = project.facts.at(unit);
      if (facts.isParsed)
        continue;
      std::string reason = displayPath(project.units[unit].mainFile) + " cannot be parsed" +
                           (facts.errors.empty() ? "" : ": " + facts.errors.front());
      if (project.isProfiled(unit) ||
          llvm::any_of(facts.layouts, [&](const Layout &layout) { return target.has(layout.key); }))
        target.refuse(reason);
      else
        target.note("not seen: " + reason);
    }
  }

  void checkDefinitions(Target &target) {
    if (target.definitions.empty())
      target.refuse("its sources no longer give the layout that the profile holds");
    for (const Layout *layout : target.layouts) {
      if (!layout->obstacle.empty())
        target.refuse(layout->obstacle + " (" + layout->place.describe() + ")");
      else
        target.refuse(project.whyUneditable(*layout->key.definition.file));
      for (const auto &[key, twin] : project.layouts)
        if (key.id == layout->key.id && !twin.isGuessed && !target.has(key))
          target.refuse("another file defines one of its layouts alike (" + twin.place.describe() +
                        ")");
    }
  }

  static void gatherConstraints(Target &target) {
    target.outlines.clear();
    for (const Layout *definition : target.definitions) {
      const Outline &outline = target.outlines.emplace_back(outlineBody(*definition));
      if (!outline.obstacle.empty())
        target.refuse(outline.obstacle + " (" + definition->place.describe() + ")");
      for (const Constraint &constraint : outline.constraints)
        addConstraint(target.constraints, constraint);
      for (const Layout *layout : target.layouts)
        if (layout->key.definition == definition->key.definition)
          for (const Constraint &constraint : layout->constraints)
            if (std::optional<Constraint> own = translate(constraint, *layout, *definition))
              addConstraint(target.constraints, *own);
    }
  }

  // A new size moves the later members of each struct that embeds this one. The report's own orders
  // allow for that already. False after a refusal.
  bool honourHolders() {
    const cf_profile &profile = advisor.profile();
    cf_arena scratch{};
    const cf_nesting *nestings = cf_nesting_new(&scratch, &profile);
    bool isHonoured = true;
    for (Target *target : toEdit()) {
      if (!target->hasUserOrder || target->isReplaced || !changesSizeOrAlignment(*target))
        continue;
      cf_resizing resizing =
          cf_resize(&scratch, &profile, nestings, target->record - profile.structs,
                    target->record->size_bytes);
      if (!resizing.pin)
        continue;
      const cf_struct &holder = *resizing.holder;
      target->refuse(std::string("its size has to stay, for it lies in ") + holder.name + ": " +
                     describeObstacles(holder, constraintsOf(holder)[resizing.pin - holder.pins]));
      isHonoured = false;
    }
    cf_arena_release(&scratch);
    return isHonoured;
  }

  // Says whether every order honoured its constraints already. Those that did are kept as they are,
  // so that they stay the report's.
  bool honourConstraints() {
    std::vector<Target *> broken;
    std::vector<std::string> reasons;
    bool hasRefusal = false;
    for (Target *target : toReorder()) {
      std::vector<Constraint> unmet =
          findBroken(*target->record, *target->suggestion, target->constraints);
      if (unmet.empty())
        continue;
      if (target->hasUserOrder) {
        target->refuse("the order is not safe: " + describeObstacles(*target->record, unmet));
        hasRefusal = true;
        continue;
      }
      for (const std::string &reason : describeByReason(unmet))
        target->note("constrained: " + reason);
      if (std::string advice = suggestUnpinning(*target->record, unmet); !advice.empty())
        target->note(advice);
      broken.push_back(target);
      reasons.push_back(describeObstacles(*target->record, unmet));
    }
    if (broken.empty())
      return !hasRefusal;
    advisor.reconsider(broken);
    for (auto [target, reason] : llvm::zip(broken, reasons))
      if (!target->suggestion ||
          !findBroken(*target->record, *target->suggestion, target->constraints).empty())
        target->refuse("no safe order is clearly better: " + reason);
    return false;
  }

  // Finds whose edits a fault is due to, by halving the targets that are tried on the unit.
  std::pair<Target *, std::string> blame(const Fault &fault) {
    std::vector<Target *> suspects;
    llvm::copy_if(toReorder(), std::back_inserter(suspects),
                  [&](const Target *target) { return target->units.count(fault.unit); });
    if (suspects.empty())
      suspects = toReorder();
    size_t cleanCount = 0;
    size_t faultyCount = suspects.size();
    std::string reason = fault.reason;
    while (cleanCount + 1 < faultyCount) {
      ArrayRef<Target *> tried = ArrayRef(suspects).take_front((cleanCount + faultyCount) / 2);
      Draft draft = draftEdits(project, tried, assertedLineBytes);
      std::vector<Fault> faults;
      if (draft.isComplete)
        faults = verify(project, {fault.unit}, tried, draft);
      (faults.empty() ? cleanCount : faultyCount) = tried.size();
      reason = faults.empty() ? reason : faults.front().reason;
    }
    return {suspects[faultyCount - 1], reason};
  }

  void resolveFaults(ArrayRef<Fault> faults) {
    for (const Fault &fault : faults)
      if (fault.target)
        fault.target->refuse(fault.reason);
    if (llvm::any_of(faults, [](const Fault &fault) { return fault.target; }))
      return;
    auto [target, reason] = blame(faults.front());
    bool editsLists = draftEdits(project, target, assertedLineBytes).listEdits.count(target);
    if (editsLists && !target->hasUserOrder && !std::exchange(target->keepsInitialisers, true))
      target->note("constrained: " + reason);
    else
      target->refuse(reason);
  }

  Project &project;
  Advisor &advisor;
  std::vector<Target> &targets;
  StorageSteps &storage;
  uint32_t assertedLineBytes;
  Project::Units faultyUnits;
};

} // namespace

Draft plan(Project &project, Advisor &advisor, std::vector<Target> &targets, bool assertLines,
           StorageSteps &storage) {
  return Planner(project, advisor, targets, assertLines, storage).run();
}

} // namespace cachefrag

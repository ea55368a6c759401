#include "plan/verify.h"

#include "parse/definitions.h"
#include "project/constraints.h"

#include "llvm/ADT/STLExtras.h"

#include <unordered_set>

namespace cachefrag {
namespace {

bool isPadding(const Member &member) { return StringRef(member.name).starts_with(PaddingPrefix); }

// What tells one struct of a unit from another, whatever its order.
std::pair<std::string, std::multiset<std::string>> identity(const Layout &layout) {
  std::multiset<std::string> fields;
  for (const Member &member : layout.members)
    if (!isPadding(member))
      fields.insert(member.name);
  return {layout.place.path + ' ' + layout.name, fields};
}

const Layout *findEdited(const Layout &layout, const UnitFacts &before, const UnitFacts &after) {
  auto wanted = identity(layout);
  auto isSame = [&](const Layout &other) {
    return other.name == layout.name && identity(other) == wanted;
  };
  size_t earlier = std::count_if(before.layouts.data(), &layout, isSame);
  for (const Layout &candidate : after.layouts)
    if (isSame(candidate) && earlier-- == 0)
      return &candidate;
  return nullptr;
}

// Compares one layout before and after its edit.
class LayoutCheck {
public:
  LayoutCheck(Target &target, const Reordering &reordering, const Layout &before,
              const Layout &after)
      : target(target), reordering(reordering), before(before), after(after),
        record(toStruct(arena, before)) {}
  LayoutCheck(const LayoutCheck &) = delete;
  LayoutCheck &operator=(const LayoutCheck &) = delete;
  ~LayoutCheck() { cf_arena_release(&arena); }

  std::string findFault() {
    if (std::string fault = readPlacements(); !fault.empty())
      return fault;
    bool isOwn = before.key.id == target.record->id;
    if (isOwn && !isPredicted(keepsSizes ? *target.suggestion : predictWithNewSizes()))
      return "its offsets would not be the predicted ones";
    if (keepsSizes)
      for (const Constraint &broken : findBroken(record, actual, reordering.layout->constraints))
        if (isOwn || !keepsItsNeighbours(broken))
          return "another layout of its definition forbids the order: " + describe(broken);
    if (!isOwn && after.sizeBytes > before.sizeBytes)
      target.note((before.name == target.record->name
                       ? "under other macros it"
                       : "another layout of this definition, " + before.name + ",") +
                  " grows from " + std::to_string(before.sizeBytes) + " to " +
                  std::to_string(after.sizeBytes) + " bytes");
    return "";
  }

private:
  std::string readPlacements() {
    if (after.members.size() != reordering.order.size())
      return "it would gain or lose a field";
    for (auto [index, member] : llvm::zip(reordering.order, after.members)) {
      if (index == CF_NONE)
        continue;
      const Member &old = before.members[index];
      if (member.name != old.name || member.type != old.type || member.access != old.access ||
          (member.layout.flags ^ old.layout.flags) & ~uint32_t{CF_MEMBER_FLEXIBLE})
        return "its field '" + old.name + "' would not be the same";
      bool isSameSize = member.layout.size_bits == old.layout.size_bits &&
                        member.layout.align_bytes == old.layout.align_bytes;
      keepsSizes &= isSameSize &&
                    (old.offset != NoOffset || member.layout.offset_bits == old.layout.offset_bits);
      placements.push_back({index, 0, member.layout.offset_bits});
      edited[index] = &member;
    }
    actual.placements = placements.data();
    actual.size_bytes = after.sizeBytes;
    actual.align_bytes = after.alignBytes;
    return "";
  }

  // A member's size changes when it is itself a struct that is edited.
  cf_suggestion predictWithNewSizes() {
    cf_struct resized = toStruct(arena, before);
    for (const auto &[index, member] : edited) {
      resized.members[index].size_bits = member->layout.size_bits;
      resized.members[index].align_bytes = member->layout.align_bytes;
      resized.members[index].offset_bits = member->layout.offset_bits;
      resized.align_bytes = std::max(resized.align_bytes, member->layout.align_bytes);
    }
    cf_suggestion predicted = *target.suggestion;
    predicted.placements = CF_NEW(&arena, cf_placement, placements.size());
    std::copy_n(target.suggestion->placements, placements.size(), predicted.placements);
    cf_layout_place(&resized, &predicted);
    return predicted;
  }

  // Under other macros the holes differ, so a member that only parts the others, or ends them,
  // cannot keep its offset too.
  bool keepsItsNeighbours(const Constraint &constraint) const {
    return (constraint.kind == CF_PIN_BARRIER || constraint.kind == CF_PIN_LAST) &&
           placements[constraint.last].member == constraint.last &&
           llvm::all_of(
               ArrayRef(placements).take_front(constraint.last),
               [&](const cf_placement &earlier) { return earlier.member < constraint.last; });
  }

  bool isPredicted(const cf_suggestion &predicted) const {
    return predicted.size_bytes == actual.size_bytes &&
           predicted.align_bytes == actual.align_bytes &&
           std::equal(placements.begin(), placements.end(), predicted.placements,
                      [](const cf_placement &left, const cf_placement &right) {
                        return left.member == right.member && left.offset_bits == right.offset_bits;
                      });
  }

  Target &target;
  const Reordering &reordering;
  const Layout &before, &after;
  cf_arena arena{};
  cf_struct record;
  std::vector<cf_placement> placements;
  std::map<uint32_t, const Member *> edited; // by old member
  cf_suggestion actual{};
  bool keepsSizes = true;
};

std::string findLostValue(const UnitFacts &before, const UnitFacts &after) {
  std::unordered_set<uint64_t> kept;
  for (const Value &value : after.values)
    kept.insert(value.hash);
  for (const Value &value : before.values)
    if (!kept.count(value.hash))
      return "an initialiser would change its meaning (" + value.place.describe() + ")";
  return "";
}

std::vector<Fault> checkUnit(size_t unit, const UnitFacts &before, const UnitFacts &after,
                             ArrayRef<Target *> targets, const Draft &draft) {
  if (std::string error = findNewError(before, after); !error.empty())
    return {{unit, nullptr, error}};
  std::vector<Fault> faults;
  for (const Layout &layout : before.layouts)
    for (Target *target : targets) {
      if (!target->has(layout.key))
        continue;
      const Layout *edited = findEdited(layout, before, after);
      std::string fault =
          edited
              ? LayoutCheck(*target, draft.reorderings.at(layout.key), layout, *edited).findFault()
              : "it would gain or lose a field";
      if (!fault.empty())
        faults.push_back({unit, target, fault + " (" + layout.place.describe() + ")"});
    }
  if (std::string lost = findLostValue(before, after); faults.empty() && !lost.empty())
    faults.push_back({unit, nullptr, lost});
  return faults;
}

} // namespace

std::string findNewError(const UnitFacts &before, const UnitFacts &after) {
  if (after.isParsed && after.errors.size() <= before.errors.size())
    return "";
  auto isNew = [&](const std::string &error) { return !llvm::is_contained(before.errors, error); };
  auto error = llvm::find_if(after.errors, isNew);
  return "the edited source would not compile" + (error == after.errors.end() ? "" : ": " + *error);
}

std::map<size_t, UnitFacts> parseEdited(const Project &project, const Project::Units &units,
                                        const Draft &draft, const WantedStructs &wanted,
                                        bool needsPinFacts, SourceFiles &editedFiles) {
  Overlay overlay;
  for (const FileChange &change : draft.changes)
    overlay[change.file->path] = change.text;
  std::vector<size_t> indices;
  std::vector<Unit> parsed;
  for (size_t index : units)
    if (project.facts.at(index).isParsed) {
      indices.push_back(index);
      parsed.push_back(project.units[index]);
      parsed.back().needsPinFacts = needsPinFacts;
    }
  std::vector<UnitFacts> results = parseUnits(parsed, wanted, overlay, editedFiles);
  std::map<size_t, UnitFacts> byUnit;
  for (auto [index, after] : llvm::zip(indices, results))
    byUnit.emplace(index, std::move(after));
  return byUnit;
}

std::vector<Fault> verify(const Project &project, const Project::Units &units,
                          ArrayRef<Target *> targets, const Draft &draft) {
  WantedStructs wanted;
  for (const Target *target : targets)
    for (const Layout *layout : target->layouts)
      wanted.names.insert(simpleName(layout->name));
  SourceFiles editedFiles;
  std::vector<Fault> faults;
  for (const auto &[index, after] :
       parseEdited(project, units, draft, wanted, /*needsPinFacts=*/false, editedFiles))
    llvm::append_range(faults, checkUnit(index, project.facts.at(index), after, targets, draft));
  return faults;
}

} // namespace cachefrag

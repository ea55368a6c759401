#include "plan/program_pins.h"

#include "project/constraints.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace cachefrag {
namespace {

constexpr size_t ShownOtherStructs = 3;

std::string withoutDots(StringRef path) {
  llvm::SmallString<0> plain(path);
  llvm::sys::path::remove_dots(plain, /*remove_dot_dot=*/true);
  return plain.str().str();
}

bool endsWithComponents(StringRef path, StringRef end) {
  return path.consume_back(end) && (path.empty() || path.ends_with("/"));
}

// A pin does not say from which folder its relative path starts. Only one fits, as a rule.
std::string resolveInFolders(const std::string &path, const std::set<std::string> &folders) {
  std::set<std::string> found;
  for (const std::string &folder : folders)
    if (std::string real = realPath(folder, path); llvm::sys::fs::is_regular_file(real))
      found.insert(real);
  return found.size() == 1 ? *found.begin() : path;
}

} // namespace

ProgramPins::ProgramPins(cf_arena &arena, const Options &options, cf_profile &profile)
    : arena(arena), profile(profile), suppressions(options.shared.report.suppressions) {
  for (const std::string &text : options.unpins)
    unpins.push_back(parseUnpin(text));
  for (cf_struct &record : llvm::MutableArrayRef(profile.structs, profile.struct_count)) {
    Wishes &wishes = matchStruct(record.id, record.place.file, record.name);
    std::vector<Constraint> pins = constraintsOf(record);
    record.pin_count = 0;
    for (size_t index = 0; index < pins.size(); index++) {
      reportedFiles.insert(pins[index].place.path);
      if (setsAside(wishes, pins[index]))
        continue;
      record.pins[record.pin_count++] = record.pins[index];
      profilePins[record.id].push_back(pins[index]);
    }
  }
}

ProgramPins::Unpin ProgramPins::parseUnpin(const std::string &text) const {
  Unpin unpin;
  unpin.text = text;
  auto [file, line] = StringRef(text).rsplit(':');
  if (!file.empty() && !line.getAsInteger(10, unpin.line))
    unpin.file = withoutDots(file);
  if (unpin.file.empty())
    unpin.pattern = cf_pattern_parse(&arena, text.c_str());
  return unpin;
}

ProgramPins::Wishes &ProgramPins::matchStruct(uint64_t id, const char *file, const char *name) {
  Wishes &wishes = wishesById[id];
  wishes.name = name;
  wishes.isSuppressed |= cf_suppressions_match_pins(suppressions, file, name);
  for (Unpin &unpin : unpins)
    if (unpin.file.empty() && cf_pattern_matches(&unpin.pattern, file, name))
      unpin.hasMatched = wishes.isUnpinned = wishes.isAskedFor = true;
  return wishes;
}

bool ProgramPins::matchPlace(const Place &place) {
  bool isNamed = false;
  for (Unpin &unpin : unpins)
    if (!unpin.file.empty() && unpin.line == place.line &&
        endsWithComponents(withoutDots(place.path), unpin.file))
      unpin.hasMatched = isNamed = true;
  return isNamed;
}

bool ProgramPins::setsAside(Wishes &wishes, const Constraint &pin) {
  bool isAskedFor = matchPlace(pin.place) || wishes.isUnpinned;
  wishes.isAskedFor |= isAskedFor;
  if (!isAskedFor && !wishes.isSuppressed)
    return false;
  addConstraint(isLiftable(pin) ? wishes.setAside : wishes.keptByHand, pin);
  return isLiftable(pin);
}

void ProgramPins::parseUnitsWithoutFacts(Project &project) {
  Project::Units units;
  for (size_t unit = 0; unit < project.units.size(); unit++)
    if (!project.hasSavedFacts(unit))
      units.insert(unit);
  project.parse(units);
}

void ProgramPins::solve(const Project &project) {
  std::vector<cf_facts> facts;
  std::vector<cf_facts> guessed;
  std::set<std::string> folders;
  for (const cf_unit &unit : ArrayRef(profile.units, profile.unit_count))
    facts.push_back(unit.facts);
  for (const auto &[unit, parsed] : project.facts)
    if (!parsed.pinFacts.empty()) {
      (project.units[unit].origin == Unit::Built ? facts : guessed)
          .push_back({StringRef(parsed.pinFacts).bytes_begin(), parsed.pinFacts.size()});
      folders.insert(project.units[unit].directory);
    }
  size_t builtCount = facts.size();
  llvm::append_range(facts, guessed);
  if (std::exchange(solvedUnitCount, facts.size()) == facts.size())
    return;
  constrained.clear();
  foundPins.clear();
  // Paths that the report prints stay as they are, so that the same --unpin serves for both.
  std::map<std::string, std::string> paths;
  cf_arena scratch{};
  cf_found_pins ofBuilt = cf_find_pins(&scratch, facts.data(), builtCount);
  std::vector<cf_found_pin> pins(ofBuilt.pins, ofBuilt.pins + ofBuilt.count);
  // Of the files that were not built, only those that name a struct are parsed. So most of what
  // they call looks unseen, and only what they certainly do can count.
  cf_found_pins ofAll = cf_find_pins(&scratch, facts.data(), guessed.empty() ? 0 : facts.size());
  for (const cf_found_pin &pin : ArrayRef(ofAll.pins, ofAll.count))
    if (!pin.cause.is_doubt)
      pins.push_back(pin);
    else if (pin.cause.unseen_callee)
      unseenCallees[pin.struct_id].insert(pin.cause.unseen_callee);
  for (const cf_found_pin &pin : pins) {
    auto [path, isNew] = paths.try_emplace(pin.cause.file, pin.cause.file);
    if (isNew && !reportedFiles.count(path->first))
      path->second = resolveInFolders(path->first, folders);
    Place place = {path->second, pin.cause.line};
    matchPlace(place);
    foundPins[pin.struct_id].push_back({pin.kind, pin.first, pin.last, pin.cause.reason, place,
                                        pin.cause.is_doubt ? Constraint::Doubt : Constraint::Pin});
  }
  cf_arena_release(&scratch);
}

void ProgramPins::constrainLayouts(Project &project) {
  solve(project);
  for (auto &[key, layout] : project.layouts) {
    if (!constrained.insert(key).second)
      continue;
    Wishes &wishes = matchStruct(key.id, layout.place.path.c_str(), layout.name.c_str());
    for (const auto *pins : {&profilePins[key.id], &foundPins[key.id]})
      for (const Constraint &pin : *pins)
        if (!setsAside(wishes, pin))
          addConstraint(layout.constraints, pin);
  }
}

void ProgramPins::requireMatches(Project &project) {
  auto isUnmatched = [](const Unpin &unpin) { return !unpin.hasMatched; };
  if (llvm::none_of(unpins, isUnmatched))
    return;
  parseUnitsWithoutFacts(project);
  solve(project);
  for (const Unpin &unpin : llvm::make_filter_range(unpins, isUnmatched))
    cf_fail("--unpin=%s matches nothing: %s", unpin.text.c_str(),
            unpin.file.empty() ? "no struct in the profile has that name"
                               : "no pin is at that line; give the place that ends a pin's line "
                                 "in the report");
}

std::vector<std::string> ProgramPins::describeSetAside(const std::set<uint64_t> &targetIds) const {
  std::vector<std::string> lines;
  size_t otherCount = 0;
  for (const auto &[id, wishes] : wishesById) {
    bool hasPins = !wishes.setAside.empty() || !wishes.keptByHand.empty();
    if (!targetIds.count(id) && !(wishes.isAskedFor && hasPins && otherCount++ < ShownOtherStructs))
      continue;
    for (const std::string &reason : describeByReason(wishes.setAside))
      lines.push_back("set aside for " + wishes.name + ": " + reason);
    for (const std::string &reason : describeByReason(wishes.keptByHand))
      lines.push_back("not set aside for " + wishes.name +
                      ", since nothing lifts CACHEFRAG_PINNED: " + reason);
  }
  if (otherCount > ShownOtherStructs)
    lines.push_back("--unpin also matches the pins of " +
                    std::string(cf_counted(&arena, otherCount - ShownOtherStructs, "more struct")));
  return lines;
}

} // namespace cachefrag

#include "project/project.h"

#include "parse/definitions.h"
#include "project/constraints.h"
#include "records/generated_files.h"
#include "search/build_rules.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

namespace cachefrag {
namespace {

// Whether the text has `name {`, `name :`, `name final` or `} name`.
bool seemsToDefine(StringRef text, StringRef name) {
  return llvm::any_of(findWord(text, name), [&](unsigned offset) {
    StringRef after = text.drop_front(offset + name.size()).ltrim();
    StringRef before = text.take_front(offset).rtrim();
    return after.starts_with("{") || after.starts_with("/") || after.starts_with("final") ||
           (after.starts_with(":") && !after.starts_with("::")) || before.ends_with("}");
  });
}

bool isSystemPath(StringRef path) {
  return llvm::any_of(std::initializer_list<StringRef>{"/usr/include", "/usr/local/include",
                                                       "/usr/lib", "/usr/lib64", "/nix/store"},
                      [&](StringRef directory) { return isUnder(path, directory); });
}

} // namespace

Project::Project(const cf_profile &profile, std::vector<Unit> databaseUnits) : profile(profile) {
  std::map<std::pair<StringRef, StringRef>, std::string> resolved;
  for (const cf_unit &unit : ArrayRef(profile.units, profile.unit_count)) {
    std::vector<std::string> arguments = {"clang", "-cc1"};
    llvm::append_range(arguments, ArrayRef(unit.arguments, unit.argument_count));
    for (size_t index = 1; index < arguments.size(); index++)
      if (arguments[index - 1] == "-include-pch")
        unlistedReads.emplace(units.size(), "/");
      else if (arguments[index - 1] == "-isystem")
        unlistedReads.emplace(units.size(), realPath(unit.directory, arguments[index]));
    sources.emplace_back();
    for (const cf_source &source : ArrayRef(unit.sources, unit.source_count)) {
      std::string &path = resolved[{unit.directory, source.path}];
      if (path.empty())
        path = realPath(unit.directory, source.path);
      sources.back().push_back(path);
      readers[path].insert(units.size());
    }
    units.push_back({realPath("", unit.directory), realPath(unit.directory, unit.main_file),
                     std::move(arguments)});
  }
  llvm::append_range(units, databaseUnits);
  for (const Unit &unit : units)
    directories.insert(unit.directory);
}

Project::Units Project::unitsFor(const cf_struct &record) {
  Units found;
  for (size_t index = 0; index < units.size(); index++)
    if (!isProfiled(index) || index == record.unit ||
        llvm::is_contained(
            ArrayRef(profile.units[index].struct_ids, profile.units[index].struct_count),
            record.id))
      found.insert(index);
  // Two files may define one struct alike, and then both have to change.
  std::string name = simpleName(record.name);
  for (const auto &[path, indices] : readers)
    if (const SourceFile *file = files.load(path); file && seemsToDefine(file->text, name))
      found.insert(indices.begin(), indices.end());
  return found;
}

Project::Units Project::unitsReading(const SourceFile *file) const {
  Units found;
  if (auto known = readers.find(file->path); known != readers.end())
    found = known->second;
  for (const auto &[index, folder] : unlistedReads)
    if (!facts.count(index) && isUnder(file->path, folder))
      found.insert(index);
  for (const auto &[index, unitFacts] : facts)
    if (unitFacts.files.count(file))
      found.insert(index);
  return found;
}

const SourceFile *Project::guessFile(const cf_struct &record) {
  if (record.unit >= sources.size())
    return nullptr;
  std::vector<std::string> namesakes;
  llvm::copy_if(sources[record.unit], std::back_inserter(namesakes), [&](StringRef path) {
    return llvm::sys::path::filename(path) == llvm::sys::path::filename(record.place.file);
  });
  return namesakes.size() == 1 ? files.load(namesakes.front()) : nullptr;
}

std::string Project::whyStale(size_t unit) {
  auto [known, isNew] = staleReasons.try_emplace(unit);
  if (isNew && isProfiled(unit))
    known->second = findStaleSource(unit);
  return known->second;
}

std::string Project::findStaleSource(size_t unit) {
  for (auto [index, path] : llvm::enumerate(sources[unit])) {
    const SourceFile *file = files.load(path);
    if (!file)
      return displayPath(path) + " was read by the profiled build, and cannot be read now";
    if (!hashes.count(file))
      hashes[file] = hashSource(file->text);
    if (hashes[file] != profile.units[unit].sources[index].content_hash)
      return displayPath(path) + " has changed since the profile was made; build and run again";
  }
  return "";
}

std::optional<Place> Project::findWritingRule(const SourceFile &file) {
  std::set<std::string> folders = directories;
  folders.insert(llvm::sys::path::parent_path(file.path).str());
  return BuildRules(folders, files).findWritingRule(file.path);
}

std::string Project::whyUneditable(const SourceFile &file) {
  auto [known, isNew] = uneditableReasons.try_emplace(&file);
  if (!isNew)
    return known->second;
  if (isSystemPath(file.path))
    known->second = displayPath(file.path) + " is a system header";
  else if (std::string sign = whyGenerated(file.path, file.text, directories); !sign.empty())
    known->second = displayPath(file.path) + " is a generated file (" + sign + ")";
  else if (std::optional<Place> rule = findWritingRule(file))
    known->second = displayPath(file.path) + " is generated by a rule (" + rule->describe() + ")";
  return known->second;
}

bool Project::parse(const Units &requested) {
  std::vector<size_t> indices;
  std::vector<Unit> fresh;
  for (size_t index : requested)
    if (!facts.count(index)) {
      indices.push_back(index);
      fresh.push_back(units[index]);
      fresh.back().needsPinFacts = !hasSavedFacts(index);
    }
  if (fresh.empty())
    return false;
  std::vector<UnitFacts> results = parseUnits(fresh, wanted, {}, files);
  for (size_t result = 0; result < results.size(); result++)
    merge(indices[result], facts[indices[result]] = std::move(results[result]));
  std::set<std::string> built = builtPaths();
  for (auto &[anchor, site] : sites) {
    auto isUnresolved = [](const List &list) { return list.kind == List::Unresolved; };
    if (!llvm::all_of(site.uses, isUnresolved))
      llvm::erase_if(site.uses, isUnresolved);
    site.hasOtherUses = otherLists.count(anchor);
    site.isInUnbuiltFile = anchor.file && !built.count(anchor.file->path);
  }
  return true;
}

bool Project::addUnits(std::vector<Unit> added) {
  Units indices;
  for (Unit &unit : added) {
    indices.insert(units.size());
    units.push_back(std::move(unit));
  }
  return parse(indices);
}

void Project::merge(size_t unit, const Layout &layout) {
  auto [known, isNew] = layouts.try_emplace(layout.key, layout);
  Layout &merged = known->second;
  if (isNew) {
    merged.constraints.clear();
    initialisingUnits[layout.key].insert(unit);
  }
  merged.isGuessed = (isNew || merged.isGuessed) && units[unit].origin != Unit::Built;
  if (merged.obstacle.empty())
    merged.obstacle = layout.obstacle;
  merged.dialect.include(layout.dialect);
  merged.aliases.insert(layout.aliases.begin(), layout.aliases.end());
  merged.isInHeader |= layout.isInHeader;
  merged.mustInitialiseAll |= layout.mustInitialiseAll;
  for (const Constraint &constraint : layout.constraints)
    addConstraint(merged.constraints, constraint);
}

void Project::merge(size_t unit, UnitFacts &unitFacts) {
  for (const Layout &layout : unitFacts.layouts)
    merge(unit, layout);
  for (List &list : unitFacts.lists) {
    ListSite &site = sites[list.anchor];
    site.dialect.include(list.dialect);
    if (llvm::any_of(site.uses, [&](const List &use) {
          return use.elements == list.elements && use.isZero == list.isZero;
        }))
      continue;
    for (const ListElement &element : list.elements)
      for (const Step &step : element.path)
        if (step.layout.id && !list.isZero)
          initialisingUnits[step.layout].insert(unit);
    site.uses.push_back(std::move(list));
  }
  unitFacts.lists = {};
  otherLists.merge(unitFacts.otherLists);
}

std::set<std::string> Project::builtPaths() const {
  std::set<std::string> paths;
  for (const auto &[path, indices] : readers)
    paths.insert(path);
  for (const auto &[index, unitFacts] : facts)
    if (units[index].origin == Unit::Built && unitFacts.isParsed)
      for (const auto &[file, use] : unitFacts.files)
        paths.insert(file->path);
  return paths;
}

} // namespace cachefrag

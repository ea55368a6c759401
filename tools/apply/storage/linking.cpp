#include "storage/linking.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetOperations.h"

namespace cachefrag {
namespace {

// No program links both, since they define the same function.
bool excludeEachOther(const Project &project, size_t left, size_t right) {
  const std::set<std::string> &others = project.facts.at(right).uses->definedFunctions;
  return left != right &&
         llvm::any_of(project.facts.at(left).uses->definedFunctions,
                      [&](const std::string &function) { return others.count(function) > 0; });
}

// As a build makes for a release or another architecture. It will be made again.
bool isCopy(Project &project, size_t left, size_t right) {
  const SourceFile *one = project.files.load(project.units[left].mainFile);
  const SourceFile *other = project.files.load(project.units[right].mainFile);
  return one && other && one->text == other->text;
}

} // namespace

Linking::Linking(const Survey &survey, ArrayRef<Call> calls)
    : project(survey.project), filesWithMain(survey.target.filesWithMain) {
  std::set<Position> starts;
  for (const Call &call : calls)
    starts.insert(call.whole.start());
  for (const auto &[unit, facts] : project.facts) {
    if (!facts.uses)
      continue;
    if (!definesMain(unit))
      relevant.insert(unit);
    for (const auto &[key, uses] : facts.uses->structs) {
      if (!survey.target.has(key))
        continue;
      relevant.insert(unit);
      for (const Call &call : uses.calls)
        if (starts.count(call.whole.start()))
          unitCalls.emplace_back(call).unit = unit;
    }
  }
}

bool Linking::definesMain(size_t unit) const {
  return project.facts.at(unit).uses->definedFunctions.count("main") > 0;
}

// Its file need not name the struct, so it may not have been parsed, and what it links is unknown.
std::string Linking::findOtherProgram(const SourceFile &main) const {
  for (const SourceFile *other : filesWithMain)
    if (other->text != main.text)
      return other->path;
  return "";
}

std::string Linking::findFileLinkedWithout(size_t unit) const {
  Project::Units holders = {unit};
  const SourceFile *file = project.files.load(project.units[unit].mainFile);
  if (file)
    holders.merge(project.unitsReading(file));
  Project::Units callers;
  for (const Call &call : unitCalls)
    if (!call.isInUnusedFunction && !holders.count(call.unit))
      callers.insert(call.unit);
  for (const cf_process &process : project.processes()) {
    ArrayRef<uint32_t> linked(process.units, process.unit_count);
    if (llvm::none_of(linked, [&](uint32_t one) { return holders.count(one); }))
      for (uint32_t one : linked)
        if (callers.count(one))
          return project.units[one].mainFile;
  }
  for (size_t other : relevant)
    if (!holders.count(other) && excludeEachOther(project, unit, other) &&
        !isCopy(project, unit, other))
      for (size_t caller : callers)
        if (!excludeEachOther(project, caller, other))
          return project.units[other].mainFile;
  return file && !callers.empty() && definesMain(unit) ? findOtherProgram(*file) : "";
}

bool Linking::mayBeLinkedTwice(const SourceFile &file) const {
  Project::Units holders;
  for (size_t unit : project.unitsReading(&file))
    if (project.isProfiled(unit))
      holders.insert(unit);
  Project::Units seenAlone;
  for (const cf_process &process : project.processes()) {
    Project::Units linked(process.units, process.units + process.unit_count);
    llvm::set_intersect(linked, holders);
    if (linked.size() > 1)
      return true;
    seenAlone.merge(linked);
  }
  return holders.size() > 1 && seenAlone != holders;
}

} // namespace cachefrag

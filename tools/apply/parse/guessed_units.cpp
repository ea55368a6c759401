#include "parse/guessed_units.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <array>

namespace cachefrag {
namespace {

// A list whose values do not fit the fields shows that the code is not meant for these macros.
constexpr const char *RejectMisfitValues = "-Werror=int-conversion";
constexpr const char *RejectExcessValues = "-Werror=excess-initializers";

constexpr std::array<llvm::StringLiteral, 5> SystemHeaders = {"unistd.h", "stdint.h", "stdio.h",
                                                              "stdlib.h", "string.h"};

bool isC(StringRef path) { return llvm::sys::path::extension(path) == ".c"; }

bool isModuleInterface(StringRef path) {
  static const std::set<StringRef> Extensions = {".cppm", ".ccm", ".cxxm", ".c++m"};
  return Extensions.count(llvm::sys::path::extension(path));
}

// The flags that mean the same in C and C++, whether their values are joined to them or not.
void addPreprocessorFlags(const Unit &unit, std::vector<std::string> &arguments) {
  for (size_t index = 1; index < unit.arguments.size(); index++)
    for (StringRef flag : {"-D", "-U", "-I", "-iquote", "-isystem"}) {
      if (!StringRef(unit.arguments[index]).starts_with(flag))
        continue;
      arguments.push_back(unit.arguments[index]);
      if (unit.arguments[index] == flag && index + 1 < unit.arguments.size())
        arguments.push_back(unit.arguments[index + 1]);
    }
}

} // namespace

Unit withMacros(Unit unit, ArrayRef<std::string> flags) {
  llvm::append_range(unit.arguments, flags);
  unit.arguments.insert(unit.arguments.end(),
                        {"-Wno-error", RejectExcessValues, RejectMisfitValues});
  unit.origin = Unit::OtherMacros;
  return unit;
}

Unit borrowFlags(const std::string &path, ArrayRef<const Unit *> neighbours,
                 const std::set<std::string> &includeFolders) {
  auto nearness = [&](const Unit *unit) {
    bool isSameLanguage = !isMainFileName(path) || isC(path) == isC(unit->mainFile);
    return std::pair(isSameLanguage, commonDirectory(path, unit->mainFile).size());
  };
  const Unit &neighbour = **std::max_element(
      neighbours.begin(), neighbours.end(),
      [&](const Unit *left, const Unit *right) { return nearness(left) < nearness(right); });
  Unit unit = {neighbour.directory, path, neighbour.arguments, Unit::BorrowedFlags};
  if (nearness(&neighbour).first) {
    for (std::string &argument : unit.arguments)
      if (isMainFileName(argument) && realPath(unit.directory, argument) == neighbour.mainFile)
        argument = path;
  } else {
    unit.arguments = {"clang", "-fsyntax-only", path};
    if (isModuleInterface(path))
      unit.arguments.emplace_back("-std=c++20");
    addPreprocessorFlags(neighbour, unit.arguments);
  }
  // A folder of stand-ins for another platform's headers would hide the system's own.
  for (const std::string &folder : includeFolders)
    if (llvm::none_of(SystemHeaders,
                      [&](StringRef name) { return llvm::sys::fs::exists(folder + "/" + name); }))
      unit.arguments.push_back("-I" + folder);
  unit.arguments.insert(unit.arguments.end(), {"-Wno-everything", RejectExcessValues});
  return unit;
}

} // namespace cachefrag

// Runs Clang on translation units, several at a time. Only it and uses/ see a syntax tree.
//
// In: compiler commands, and the names of the wanted structs.
// Out: plain data for each unit (facts.h).
//
// collect_facts.h walks the tree once. definitions.h then records where each field is declared, and
// lists.h which field each value of an initialiser goes to.
#ifndef CF_APPLY_PARSE_PARSER_H
#define CF_APPLY_PARSE_PARSER_H

#include "parse/facts.h"

namespace cachefrag {

struct Unit {
  // A guessed command that gives an error was a wrong guess, and its unit has no facts.
  enum Origin { Built, BorrowedFlags, OtherMacros };

  std::string directory;
  std::string mainFile;               // real
  std::vector<std::string> arguments; // a compiler, then "-cc1" or else a driver's arguments
  Origin origin = Built;
  bool needsPinFacts = false;
};

// Text to parse in place of what is on disk, by real path.
using Overlay = std::map<std::string, std::string>;

std::vector<UnitFacts> parseUnits(ArrayRef<Unit> units, const WantedStructs &wanted,
                                  const Overlay &overlay, SourceFiles &files);

// Appends every C and C++ unit of a folder's compile_commands.json. Returns an error, or nothing.
std::string loadCompilationDatabase(const std::string &path, std::vector<Unit> &units);

} // namespace cachefrag

#endif

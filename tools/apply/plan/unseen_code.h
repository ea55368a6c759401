// Code that may depend on a struct's order, and that the profiled build did not compile: other
// files, inactive #if branches, and arguments that a macro such as assert discards. It is parsed
// with guessed flags where it can be, and else searched for initialisers.
#ifndef CF_APPLY_PLAN_UNSEEN_CODE_H
#define CF_APPLY_PLAN_UNSEEN_CODE_H

#include "plan/target.h"
#include "project/coverage.h"
#include "search/include_graph.h"
#include "search/name_index.h"

namespace cachefrag {

// By the path of each file that #line names, such as a grammar: the unit that was made from it.
using GeneratedUnits = llvm::StringMap<const SourceFile *>;

class UnseenCode {
public:
  // The targets' definitions have been parsed.
  UnseenCode(Project &project, ArrayRef<Target *> targets);

  // Adds the units to the project, where they count like any other. For a change beyond an
  // order, it lists what is left in Target::unparsedWords.
  void parseWhatMatters();
  // Adds the files that define the functions to which guessed units hand a target's bytes. Says
  // whether there were any.
  bool parseHelpers(ProgramPins &pins);
  // Tells each target that is still to be edited what could not be parsed.
  void noteTheRest() const;

private:
  struct Search {
    Target *target;
    std::vector<Mention> mentions;
    std::set<Position> variables = {}; // those mentions that name one
  };

  void guessFile(const Target &target, const SourceFile &file);
  void guessOtherInstances(const Target &target, const Coverage &coverage);
  void guessMacros(size_t unit, const std::vector<std::string> &flags);
  void guessFiles(const Search &search, const Coverage &coverage, bool takesHeaders);
  void guessBranches(const Search &search, const Coverage &coverage);
  void guessBodyBranches(const Search &search);
  void guessDiscarded(const Search &search);
  void addStorageMentions(Search &search, const Coverage &coverage);
  bool parseGuesses();
  void listUnparsedWords(const Search &search, const Coverage &coverage,
                         const GeneratedUnits &generated) const;
  void noteLists(const Search &search, const Coverage &coverage) const;

  Project &project;
  std::vector<const SourceFile *> tree;
  IncludeGraph includes;
  std::vector<Search> searches;
  std::vector<Unit> guesses; // not parsed yet
  std::set<const SourceFile *> triedFiles, namesakeUsers;
  std::set<Position> triedBranches;
  std::set<std::pair<size_t, std::vector<std::string>>> triedMacros;
};

} // namespace cachefrag

#endif

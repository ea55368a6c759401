// The pins that bind `apply`: the profile's, and those that follow from the units that it has no
// facts for, less those that the user sets aside with --unpin or a suppression.
#ifndef CF_APPLY_PLAN_PROGRAM_PINS_H
#define CF_APPLY_PLAN_PROGRAM_PINS_H

#include "plan/request.h"
#include "project/project.h"

namespace cachefrag {

class ProgramPins {
public:
  // Takes the pins that are set aside out of the profile, so it comes before the analysis.
  ProgramPins(cf_arena &arena, const Options &options, cf_profile &profile);

  // A function looks unseen unless its unit has facts, so all units need them, whatever they touch.
  static void parseUnitsWithoutFacts(Project &project);
  // Gives every layout that has been parsed its pins, as constraints.
  void constrainLayouts(Project &project);
  // The functions without facts that are given the struct's bytes, where some units are guessed.
  const std::set<std::string> &unseenCalleesOf(const cf_struct &record) {
    return unseenCallees[record.id];
  }

  // Whether the user has set aside a pin that `apply` found by other means.
  bool setsAside(const cf_struct &record, const Constraint &pin) {
    return setsAside(wishesById[record.id], pin);
  }

  // Exits if an --unpin matches nothing. It may parse more units.
  void requireMatches(Project &project);
  // Lines that say what was set aside. Structs other than these get only a few.
  std::vector<std::string> describeSetAside(const std::set<uint64_t> &targetIds) const;

private:
  struct Unpin {
    std::string text;
    std::string file; // empty for a struct's pattern
    unsigned line = 0;
    cf_pattern pattern{};
    bool hasMatched = false;
  };

  // What the user has said of one struct's pins.
  struct Wishes {
    std::string name;
    bool isUnpinned = false, isSuppressed = false;
    bool isAskedFor = false; // by an --unpin of either kind
    std::vector<Constraint> setAside, keptByHand;
  };

  Unpin parseUnpin(const std::string &text) const;
  Wishes &matchStruct(uint64_t id, const char *file, const char *name);
  bool matchPlace(const Place &place);
  bool setsAside(Wishes &wishes, const Constraint &pin);
  void solve(const Project &project);

  cf_arena &arena;
  const cf_profile &profile;
  const cf_suppressions *suppressions;
  std::vector<Unpin> unpins;
  std::map<uint64_t, Wishes> wishesById;
  std::map<uint64_t, std::vector<Constraint>> profilePins, foundPins; // by struct id
  std::map<uint64_t, std::set<std::string>> unseenCallees;            // likewise
  std::set<std::string> reportedFiles;                                // of the profile's pins
  size_t solvedUnitCount = SIZE_MAX;
  std::set<LayoutKey> constrained; // since the pins were last solved
};

} // namespace cachefrag

#endif

// The user's translation units, and all that is known from those parsed so far.
#ifndef CF_APPLY_PROJECT_PROJECT_H
#define CF_APPLY_PROJECT_PROJECT_H

#include "initialisers/initialisers.h"
#include "parse/parser.h"
#include "project/core.h"

namespace cachefrag {

class Project {
public:
  using Units = std::set<size_t>;

  Project(const cf_profile &profile, std::vector<Unit> databaseUnits);

  // The profile's units that touch the struct or seem to define it, and the database's.
  Units unitsFor(const cf_struct &record);
  // Also those that may read it through a precompiled header, or as a system header.
  Units unitsReading(const SourceFile *file) const;
  // One that defines the layout, and enough to read each of its initialisers.
  const Units &unitsInitialising(const LayoutKey &key) const { return initialisingUnits.at(key); }
  // The source that the profile names as the struct's, if its unit read a file of that name.
  const SourceFile *guessFile(const cf_struct &record);

  // Each gives a reason, or nothing.
  std::string whyStale(size_t unit);
  std::string whyUneditable(const SourceFile &file);

  // Parses those that are new, and says whether there were any.
  bool parse(const Units &requested);
  // Adds and parses them, and says whether there were any.
  bool addUnits(std::vector<Unit> added);

  bool isProfiled(size_t unit) const { return unit < profile.unit_count; }
  bool isInSharedLibrary(size_t unit) const {
    return isProfiled(unit) && profile.units[unit].is_in_shared_library;
  }
  ArrayRef<cf_process> processes() const { return {profile.processes, profile.process_count}; }
  bool hasSavedFacts(size_t unit) const {
    return isProfiled(unit) && profile.units[unit].facts.size_bytes;
  }
  cf_facts savedFacts(size_t unit) const { return profile.units[unit].facts; }
  bool isListAt(Position anchor) const { return sites.count(anchor) || otherLists.count(anchor); }
  // Every file that a unit of the profile, or one of the database that can be parsed, is known to
  // read.
  std::set<std::string> builtPaths() const;

  WantedStructs wanted; // fixed before the first unit is parsed
  SourceFiles files;
  std::vector<Unit> units;           // the profile's, the database's, then guessed ones
  std::map<size_t, UnitFacts> facts; // by unit
  std::map<LayoutKey, Layout> layouts;
  std::map<Position, ListSite> sites;

private:
  std::string findStaleSource(size_t unit);
  std::optional<Place> findWritingRule(const SourceFile &file);
  void merge(size_t unit, UnitFacts &unitFacts);
  void merge(size_t unit, const Layout &layout);

  const cf_profile &profile;
  std::vector<std::vector<std::string>> sources; // real paths, per unit of the profile
  std::map<std::string, Units> readers;          // by real path
  // Folders from which a unit may read files that the profile does not list.
  std::multimap<size_t, std::string> unlistedReads;
  std::set<std::string> directories;
  std::set<Position> otherLists;
  std::map<LayoutKey, Units> initialisingUnits;
  std::map<size_t, std::string> staleReasons; // by unit
  std::map<const SourceFile *, uint64_t> hashes;
  std::map<const SourceFile *, std::string> uneditableReasons;
};

} // namespace cachefrag

#endif

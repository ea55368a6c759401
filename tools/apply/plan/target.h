// A target is one change to one struct, most often a new order. The advisor chooses the targets.
#ifndef CF_APPLY_PLAN_TARGET_H
#define CF_APPLY_PLAN_TARGET_H

#include "fields/outline.h"
#include "plan/program_pins.h"
#include "plan/storage_targets.h"

namespace cachefrag {

constexpr const char *UnpredictableReason = "it is a union or the system's, or no other layout of "
                                            "it can be predicted, as with a virtual base";

// A word in code that could not be parsed, and the file or #if branch around it.
struct UnparsedWord {
  Position position;
  Range stretch;
  bool isVariable;             // of a function that was parsed otherwise
  const SourceFile *generated; // the built unit that was made from the word's file, or null
};

struct Target {
  cf_struct *record = nullptr;
  Change change;
  const cf_suggestion *suggestion = nullptr; // null where the change leaves the layout alone
  const cf_suggestion *reported = nullptr; // the report's, before any constraint that is found here
  bool hasUserOrder = false;               // or one that the change needs: no other will do
  Kinds answered;                          // the findings that the order is for
  bool padsAgainstSharing = false;
  std::set<uint32_t> hotFields;

  Project::Units units;
  std::vector<const Layout *> definitions; // the record's own layout, wherever it is defined
  std::vector<const Layout *> layouts;     // all that those definitions have
  std::vector<Outline> outlines;           // per definition
  std::vector<Constraint> constraints;     // on the record's members
  bool keepsInitialisers = false;          // since editing them went wrong
  std::optional<Alternative> alternative;
  // A sign that code outside the build depends on its layout, if there is one.
  std::string outsideUse;
  bool isInstalled = false; // its header

  std::string refusal;
  const Target *sharesOrderOf = nullptr; // another layout of its definition
  bool isReplaced = false;               // by a larger change to the struct, unless that is refused
  std::string summary;                   // of a change beyond an order
  std::vector<std::string> notes;
  std::set<std::string> unparsedFiles;           // that name it in code which could not be parsed
  std::set<Position> listsToEditByHand;          // in such code
  std::vector<const SourceFile *> filesWithMain; // built or not, for a change beyond an order
  std::vector<UnparsedWord>
      unparsedWords; // that may lead to an object, for a change beyond an order

  bool isToEdit() const { return refusal.empty() && !sharesOrderOf; }
  bool isToReorder() const { return isToEdit() && !isReplaced && suggestion; }
  bool has(const LayoutKey &key) const;
  std::vector<const SourceFile *> definingFiles() const;
  bool isDefinedAt(Position brace) const;
  // Whether the unit reads a file that defines it.
  bool isReadBy(const UnitFacts &facts) const;
  // Such as "struct order (book.h:12)".
  std::string title() const;
  // For a change of its layout, where it has an outsideUse.
  std::string abiNote() const;
  void refuse(std::string reason);
  void note(const std::string &text);
};

class Advisor {
public:
  // Loads the profiles. Exits on bad input.
  Advisor(cf_arena &arena, const Options &options);

  const cf_profile &profile() const { return *loaded; }
  ProgramPins &pins() { return programPins; }
  uint32_t lineBytes() const { return report->analysis.cache.line_bytes; }

  // The structs that the options select and that have a change, worst first. Exits if an option
  // names none.
  std::vector<Target> chooseTargets();
  // Gives each the best order under its constraints, or none.
  void reconsider(ArrayRef<Target *> targets);

  // Once the plan is made: adds remarks on the pins that were set aside. Exits if an --unpin
  // matches nothing.
  void remarkOnUnpinning(Project &project, ArrayRef<Target> targets);

  // What pins cost, and why a struct that was asked for by name has no new order.
  std::vector<std::string> remarks;

private:
  void remarkOnPinCosts();
  void select(const cf_analysis *analysis);
  void takeAdvice(Target &target) const;
  cf_struct &findStruct(const char *option, const std::string &text,
                        ArrayRef<std::string> fields) const;
  Target takeUserOrder(const UserOrder &order);
  Target takeUserChange(const NamedChange &change, ArrayRef<Target> others);
  bool isAdvised(const NamedChange &change, const cf_struct_analysis &entry) const;
  Kinds chooseKinds(const cf_struct_analysis &entry) const;
  void addAdvised(const cf_struct_analysis &entry, std::vector<Target> &targets);
  void addStorageChanges(const cf_struct_analysis &entry, std::vector<Target> &targets);
  void addUnadvised(const NamedChange &change, std::vector<Target> &targets);
  void requireMatch(const char *pattern) const;

  cf_arena &arena;
  const Options &options;
  cf_profile *loaded; // gains the constraints that are found here
  ProgramPins programPins;
  const cf_report *report = nullptr;
};

} // namespace cachefrag

#endif

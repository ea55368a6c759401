// A target is a struct that is to get a new order. The advisor finds those orders.
#ifndef CF_APPLY_PLAN_TARGET_H
#define CF_APPLY_PLAN_TARGET_H

#include "fields/outline.h"
#include "plan/program_pins.h"

namespace cachefrag {

struct Target {
  cf_struct *record = nullptr;
  const cf_suggestion *suggestion = nullptr;
  const cf_suggestion *reported = nullptr; // the report's, before any constraint that is found here
  bool hasUserOrder = false;               // by --order, so no other will do
  Kinds answered;                          // the findings that the order is for
  bool padsAgainstSharing = false;
  std::set<uint32_t> hotFields;

  Project::Units units;
  std::vector<const Layout *> definitions; // the record's own layout, wherever it is defined
  std::vector<const Layout *> layouts;     // all that those definitions have
  std::vector<Outline> outlines;           // per definition
  std::vector<Constraint> constraints;     // on the record's members
  bool keepsInitialisers = false;          // since editing them went wrong

  std::string refusal;
  const Target *sharesOrderOf = nullptr; // another layout of its definition
  std::vector<std::string> notes;
  std::set<std::string> unparsedFiles;  // that name it in code which could not be parsed
  std::set<Position> listsToEditByHand; // in such code

  bool isToEdit() const { return refusal.empty() && !sharesOrderOf; }
  bool has(const LayoutKey &key) const;
  // Such as "struct order (book.h:12)".
  std::string title() const;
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

  // The structs that the options select and that have a new order, worst first. Exits if an option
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
  bool isAdvised(const NamedChange &change, const cf_struct_analysis &entry) const;
  Kinds chooseKinds(const cf_struct_analysis &entry) const;
  void addAdvised(const cf_struct_analysis &entry, std::vector<Target> &targets);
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

// What all units together do with one struct, and the checks that several changes need. Each check
// says whether it passed, and otherwise refuses the target.
#ifndef CF_APPLY_STORAGE_SURVEY_H
#define CF_APPLY_STORAGE_SURVEY_H

#include "plan/target.h"
#include "uses/uses.h"

namespace cachefrag {

class Survey {
public:
  Survey(Project &project, Target &target, ArrayRef<Target *> all, uint32_t lineBytes);

  // Always false.
  bool refuse(const std::string &reason, const Place &place = {}) const;

  bool allows(unsigned forms) const;
  // Offsets and the size may change. Which member is built first is for the order to honour.
  bool isFreeOfLayoutPins() const;
  bool isFreeOfDoubts() const;
  // No code outside the build is meant to use the struct.
  bool isPrivateToBuild() const;
  // All that allocate or free it can reach one function. A shared library cannot be counted on for
  // that if it hides its symbols, or may be a plugin.
  bool canShareFunctions() const;
  // No other struct shares its text.
  bool hasOneLayout() const;
  // This main file has every layout that macros give the struct where it is allocated or freed.
  bool hasAllLayoutsIn(const SourceFile &file) const;
  // No code that could not be parsed both leads to the struct and has a word that matters.
  bool isParsedWhere(llvm::function_ref<bool(StringRef word)> matters,
                     bool variablesMatter = false) const;
  // Each word that may mean one of the change's fields was parsed, and means nothing else too.
  bool seesAllFieldUses() const;

  // Why the text cannot be replaced, or nothing.
  std::string whyUneditable(Span span) const;
  bool canEdit(Position word) const;

  bool hasCall(std::initializer_list<Call::Kind> kinds) const;
  bool isAlsoTo(Change::Kind kind) const;
  // What new names start with. Structs of one name get different ones.
  std::string nameStem() const;
  const SourceFile &home() const { return *layout.key.definition.file; }

  Project &project;
  Target &target;
  const Layout &layout;
  const uint32_t lineBytes;
  Uses uses; // of the change's own fields, where it has any

private:
  void merge(size_t unit, const Uses &more);
  void mergeCall(size_t unit, Call call);
  bool mayMeanField(Position word) const;

  ArrayRef<Target *> all;
  std::optional<size_t> programUnit, libraryUnit; // one of each that allocates or frees it
};

} // namespace cachefrag

#endif

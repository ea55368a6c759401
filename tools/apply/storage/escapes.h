// Follows a struct's addresses through the facts of the edited program, with the tracer of the
// pins. The pins weigh each use of bytes by how likely it is. Here whatever can be reached counts.
#ifndef CF_APPLY_STORAGE_ESCAPES_H
#define CF_APPLY_STORAGE_ESCAPES_H

#include "project/project.h"

struct cf_graph;
struct cf_use;

namespace cachefrag {

class EditedProgram {
public:
  // `edited` holds the units that read a changed file. Units with guessed commands lack most of
  // what they call, so with them, code that cannot be seen does not count.
  EditedProgram(const Project &project, const std::map<size_t, UnitFacts> &edited,
                ArrayRef<FileChange> changes, bool withGuesses);
  EditedProgram(const EditedProgram &) = delete;
  EditedProgram &operator=(const EditedProgram &) = delete;
  ~EditedProgram() { cf_arena_release(&arena); }

  // Each takes a struct's simple name, and gives a reason with its lines, or nothing.

  // An object reaches free, realloc, or code that cannot be followed. A thread's specific data
  // counts where there is a key, since that may have a destructor. A member that only a new
  // order has put first counts like the others: the program has to step back from it to the object.
  std::string findRelease(const std::string &name, const std::set<std::string> &bases,
                          bool hasThreadKeys, bool hasNewStart) const;
  // A pointer to an object may be read out of another struct as something else.
  std::string findUntypedHolder(const std::string &name, const cf_profile &profile) const;
  // Memory that never was an object is used as one.
  std::string findForeignMemory(const std::string &name) const;
  // A base's destructor, which runs when the cold part is gone, may still use it.
  std::string findLateUse(const std::string &name, bool hasColdBuffer) const;

private:
  class Search;

  // In the text as it is now. Nothing for a line that the edits add.
  std::optional<Place> placeOf(const cf_use &use) const;

  cf_arena arena{};
  cf_graph *graph;
  ArrayRef<FileChange> changes;
  std::map<const char *, std::string> directories; // of the unit that holds each string
  bool countsUnseenCode;
};

} // namespace cachefrag

#endif

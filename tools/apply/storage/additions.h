// New code for a file, in that file's style, and all else that one change has to write.
#ifndef CF_APPLY_STORAGE_ADDITIONS_H
#define CF_APPLY_STORAGE_ADDITIONS_H

#include "fields/body.h"

namespace cachefrag {

using Words = std::map<StringRef, std::string>;

// Replaces each `$word`.
std::string fillIn(StringRef code, const Words &words);

// What the file indents by.
std::string indentationStep(const SourceFile &file);

// Turns code that is indented by two spaces, with each brace on its head's line, into lines in the
// file's style.
std::vector<std::string> restyle(StringRef code, const SourceFile &file);

// The name, or the name with a number, so that none of the files has it.
std::string unusedName(const std::string &name, ArrayRef<const SourceFile *> files);

// Where a declaration can go that all of `users` is to see. It starts at a declaration outside all
// functions. The place stays in any #if branch that holds `anchor`.
Position findPlaceBefore(const SourceFile &file, Range users, unsigned anchor);

Edit replace(const SourceFile &file, Range range, const llvm::Twine &text);

// Insertions between declarations. Several changes may want the same place, or the same header.
class Additions {
public:
  // The place is the end of a line's last token.
  void addCode(Position place, ArrayRef<std::string> lines);
  void include(Position firstUse, std::initializer_list<StringRef> headers);
  // Includes the header of a mutex, and defines CACHEFRAG_NEEDS_LOCK.
  void includeLock(Position firstUse, StringRef header);
  void merge(const Additions &other);
  std::vector<Edit> toEdits() const;

private:
  std::vector<std::pair<Position, std::vector<std::string>>> code;
  std::map<Position, std::set<StringRef>> headers; // by the place of their #includes
  std::set<Position> lockTests;                    // likewise
};

struct Rewrite {
  enum Pool { NoPool, InPlaceOfMalloc, InPlaceOfNew };

  std::vector<Edit> edits;
  Additions additions;
  std::optional<Nest> nest;

  // What has to be shown of the edited program.
  Pool pool = NoPool;          // no object reaches a release that does not know the pool
  bool needsOwnMemory = false; // each object comes from a rewritten allocation
  bool hasColdBuffer = false;  // no base writes to a file as it ends
  std::set<std::string> bases;

  std::string outcome; // such as "pooled"
  std::vector<std::string> notes;
  size_t allocationCount = 0, releaseCount = 0, useCount = 0;

  std::string describeCounts() const;
};

} // namespace cachefrag

#endif

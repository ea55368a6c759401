// Source text, and changes to it. Nothing in this folder knows about structs.
//
// In: edits. Each replaces a range of a file (source_file.h) with new text and copies of old.
// Out: the new files, to print (diff.h) or to write (write.h).
//
// Edits may lie inside one another, since a copy carries the edits inside it. So one edit swaps the
// values of {{1, 2}, 3}, another those of {1, 2}, and together they give {3, {2, 1}}.
#ifndef CF_APPLY_TEXT_EDIT_H
#define CF_APPLY_TEXT_EDIT_H

#include "text/source_file.h"

#include "llvm/ADT/Twine.h"

namespace cachefrag {

// New text, and copies of the old. A copy carries the edits that lie inside it.
class Text {
public:
  struct Piece {
    std::string written;
    Range copied;

    bool operator==(const Piece &other) const {
      return written == other.written && copied == other.copied;
    }
  };

  void write(const llvm::Twine &text) { pieces.push_back({text.str(), {}}); }
  void copy(Range range) { pieces.push_back({"", range}); }
  void append(const Text &text) {
    pieces.insert(pieces.end(), text.pieces.begin(), text.pieces.end());
  }

  std::vector<Piece> pieces;
};

struct Edit {
  const SourceFile *file = nullptr;
  Range range;
  Text text;
};

struct Replacement {
  Range range;
  std::string text;
};

struct FileChange {
  const SourceFile *file;
  std::vector<Replacement> replacements; // in order, and apart
  std::string text;                      // the whole new file
};

// The files that change, by path.
std::vector<FileChange> applyEdits(std::vector<Edit> edits);

} // namespace cachefrag

#endif

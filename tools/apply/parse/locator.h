// From Clang's locations to the text that an edit would have to change.
#ifndef CF_APPLY_PARSE_LOCATOR_H
#define CF_APPLY_PARSE_LOCATOR_H

#include "parse/facts.h"

#include "clang/Basic/SourceLocation.h"

namespace clang {
class LangOptions;
} // namespace clang

namespace cachefrag {

Dialect dialectOf(const clang::LangOptions &language);

class Locator {
public:
  Locator(const clang::SourceManager &sources, SourceFiles &files, std::string directory)
      : sources(sources), files(files), directory(std::move(directory)) {}

  // Where a token is written, which may be in a macro's definition.
  Position spelling(clang::SourceLocation location);
  // Where it is used, outside all macros.
  Place place(clang::SourceLocation location);

  // The file, or the one expansion of a macro, whose text holds the token.
  clang::FileID frame(clang::SourceLocation location) const;
  // The offset of the token in that text, or of the first token of the macro call or #include that
  // brings it in. NoOffset if it comes from elsewhere.
  unsigned firstOffset(clang::FileID frame, clang::SourceLocation location) const;
  // Likewise, with the last token of a macro call.
  unsigned lastOffset(clang::FileID frame, clang::SourceLocation location) const;
  bool isWrittenIn(clang::FileID frame, clang::SourceLocation location) const;

private:
  const std::string &path(clang::FileID file);
  unsigned offsetIn(clang::FileID frame, clang::SourceLocation location, bool last) const;

  const clang::SourceManager &sources;
  SourceFiles &files;
  std::string directory;
  std::map<clang::FileID, std::string> paths;
};

} // namespace cachefrag

#endif

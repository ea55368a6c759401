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

// The text in which a token is written: a file, or one expansion of a macro.
struct Frame {
  clang::FileID text;
  // The uses of macro parameters that carry the token from there to the parser.
  std::vector<clang::SourceLocation> parameters;
};

class Locator {
public:
  Locator(const clang::SourceManager &sources, SourceFiles &files, std::string directory)
      : sources(sources), files(files), directory(std::move(directory)) {}

  // Where a token is written, which may be in a macro's definition.
  Position spelling(clang::SourceLocation location);
  // Where it is used, outside all macros.
  Place place(clang::SourceLocation location);

  Frame frame(clang::SourceLocation location) const;
  // The offset of the token in the frame's text, or of the first token of the macro call or
  // #include that brings it in. NoOffset if it comes from elsewhere.
  unsigned firstOffset(const Frame &frame, clang::SourceLocation location) const;
  // Likewise, with the last token of a macro call.
  unsigned lastOffset(const Frame &frame, clang::SourceLocation location) const;
  bool isWrittenIn(const Frame &frame, clang::SourceLocation location) const;

private:
  const std::string &path(clang::FileID file);
  bool isCarried(const Frame &frame, clang::SourceLocation location) const;
  unsigned offsetIn(const Frame &frame, clang::SourceLocation location, bool last) const;

  const clang::SourceManager &sources;
  SourceFiles &files;
  std::string directory;
  std::map<clang::FileID, std::string> paths;
};

} // namespace cachefrag

#endif

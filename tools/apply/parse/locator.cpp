#include "parse/locator.h"

#include "clang/Basic/LangOptions.h"
#include "clang/Basic/SourceManager.h"

using clang::FileID;
using clang::SourceLocation;

namespace cachefrag {

Dialect dialectOf(const clang::LangOptions &language) {
  Dialect dialect;
  dialect.cxx = language.CPlusPlus;
  dialect.c = !dialect.cxx;
  dialect.designators = dialect.cxx ? language.CPlusPlus20 : language.C99;
  dialect.cxx11 = dialect.c || language.CPlusPlus11;
  return dialect;
}

// Empty for text that is in no file.
const std::string &Locator::path(FileID file) {
  auto [known, isNew] = paths.try_emplace(file);
  if (isNew)
    if (auto entry = sources.getFileEntryRefForID(file))
      known->second = realPath(directory, entry->getName());
  return known->second;
}

Position Locator::spelling(SourceLocation location) {
  if (location.isInvalid())
    return {};
  location = sources.getSpellingLoc(location);
  auto [file, offset] = sources.getDecomposedLoc(location);
  if (sources.isInSystemHeader(location) || path(file).empty())
    return {};
  return {files.add(path(file), sources.getBufferData(file)), offset};
}

Place Locator::place(SourceLocation location) {
  if (location.isInvalid())
    return {};
  location = sources.getFileLoc(location);
  return {path(sources.getFileID(location)), sources.getSpellingLineNumber(location)};
}

FileID Locator::frame(SourceLocation location) const {
  while (sources.isMacroArgExpansion(location))
    location = sources.getImmediateSpellingLoc(location);
  return sources.getFileID(location);
}

unsigned Locator::offsetIn(FileID frame, SourceLocation location, bool last) const {
  while (location.isValid() && sources.getFileID(location) != frame) {
    if (location.isFileID()) {
      location = sources.getIncludeLoc(sources.getFileID(location));
      continue;
    }
    // The frame is either the text that gives an argument, or the macro that takes it.
    if (sources.isMacroArgExpansion(location)) {
      unsigned given = offsetIn(frame, sources.getImmediateSpellingLoc(location), last);
      if (given != NoOffset)
        return given;
    }
    clang::CharSourceRange call = sources.getImmediateExpansionRange(location);
    location = last ? call.getEnd() : call.getBegin();
  }
  return location.isValid() ? sources.getDecomposedSpellingLoc(location).second : NoOffset;
}

unsigned Locator::firstOffset(FileID frame, SourceLocation location) const {
  return offsetIn(frame, location, false);
}

unsigned Locator::lastOffset(FileID frame, SourceLocation location) const {
  return offsetIn(frame, location, true);
}

bool Locator::isWrittenIn(FileID frame, SourceLocation location) const {
  return location.isValid() && this->frame(location) == frame;
}

} // namespace cachefrag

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

Frame Locator::frame(SourceLocation location) const {
  Frame result;
  for (; sources.isMacroArgExpansion(location);
       location = sources.getImmediateSpellingLoc(location))
    result.parameters.push_back(sources.getImmediateExpansionRange(location).getBegin());
  result.text = sources.getFileID(location);
  return result;
}

bool Locator::isCarried(const Frame &frame, SourceLocation location) const {
  return sources.isMacroArgExpansion(location) &&
         llvm::is_contained(frame.parameters,
                            sources.getImmediateExpansionRange(location).getBegin());
}

unsigned Locator::offsetIn(const Frame &frame, SourceLocation location, bool last) const {
  while (location.isValid() && sources.getFileID(location) != frame.text) {
    if (location.isFileID())
      location = sources.getIncludeLoc(sources.getFileID(location));
    else if (isCarried(frame, location))
      location = sources.getImmediateSpellingLoc(location);
    else if (last)
      location = sources.getImmediateExpansionRange(location).getEnd();
    else
      location = sources.getImmediateExpansionRange(location).getBegin();
  }
  return location.isValid() ? sources.getDecomposedSpellingLoc(location).second : NoOffset;
}

unsigned Locator::firstOffset(const Frame &frame, SourceLocation location) const {
  return offsetIn(frame, location, false);
}

unsigned Locator::lastOffset(const Frame &frame, SourceLocation location) const {
  return offsetIn(frame, location, true);
}

bool Locator::isWrittenIn(const Frame &frame, SourceLocation location) const {
  while (isCarried(frame, location))
    location = sources.getImmediateSpellingLoc(location);
  return location.isValid() && sources.getFileID(location) == frame.text;
}

} // namespace cachefrag

#include "search/source_tree.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace fs = llvm::sys::fs;

namespace cachefrag {
namespace {

// Bounds the time where the root holds far more than one project.
constexpr size_t MaxSearchedEntries = 500000;

bool isSourceName(StringRef path) {
  static const std::set<std::string> extensions = {".h",   ".hh",  ".hpp", ".hxx", ".h++", ".inc",
                                                   ".inl", ".ipp", ".tcc", ".tpp", ".def", ".m",
                                                   ".mm",  ".cu",  ".y",   ".l"};
  return isMainFileName(path) || extensions.count(llvm::sys::path::extension(path).lower());
}

} // namespace

bool findSources(const std::string &root, std::set<std::string> &paths) {
  std::error_code error;
  size_t entries = 0;
  for (fs::recursive_directory_iterator entry(root, error, /*follow_symlinks=*/false), end;
       entry != end; entry.increment(error)) {
    if (++entries > MaxSearchedEntries)
      return false;
    if (error || llvm::sys::path::filename(entry->path()).starts_with("."))
      entry.no_push();
    else if (isSourceName(entry->path()) && entry->type() != fs::file_type::symlink_file)
      paths.insert(entry->path());
  }
  return true;
}

} // namespace cachefrag

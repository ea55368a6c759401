#include "search/include_graph.h"

#include "text/directives.h"

#include "llvm/Support/Path.h"

namespace path = llvm::sys::path;

namespace cachefrag {

IncludeGraph::IncludeGraph(ArrayRef<const SourceFile *> tree) {
  for (const SourceFile *file : tree)
    byName.emplace(path::filename(file->path), file);
}

const Inclusions &IncludeGraph::findDirect(const SourceFile &file) {
  auto [known, isNew] = direct.try_emplace(&file);
  for (const Token &token : isNew ? ArrayRef(file.tokens()) : ArrayRef<Token>()) {
    if (!token.startsDirective || directiveName(file, token) != "include")
      continue;
    StringRef name =
        file.slice({file.nextCode(&token)->end, withDirective(&token).end}).ltrim().substr(1);
    name = name.take_front(name.find_first_of("\">"));
    std::string ending = "/" + name.ltrim("./").str();
    std::map<size_t, std::vector<const SourceFile *>> byNearness;
    for (auto [namesake, end] = byName.equal_range(path::filename(name)); namesake != end;
         ++namesake)
      if (StringRef(namesake->second->path).ends_with(ending))
        byNearness[commonDirectory(file.path, namesake->second->path).size()].push_back(
            namesake->second);
    if (byNearness.empty())
      continue;
    for (const SourceFile *included : byNearness.rbegin()->second) {
      known->second.files.insert(included);
      known->second.folders.insert(StringRef(included->path).drop_back(ending.size()).str());
    }
  }
  return known->second;
}

Inclusions IncludeGraph::findIncluded(const SourceFile &file) {
  Inclusions all;
  for (std::vector<const SourceFile *> pending = {&file}; !pending.empty();) {
    const Inclusions &own = findDirect(*pending.back());
    pending.pop_back();
    all.folders.insert(own.folders.begin(), own.folders.end());
    for (const SourceFile *included : own.files)
      if (all.files.insert(included).second)
        pending.push_back(included);
  }
  return all;
}

} // namespace cachefrag

#include "search/build_rules.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace path = llvm::sys::path;

namespace cachefrag {
namespace {

// CMake and Meson quote whole paths: of the header, or of a folder above it.
size_t findQuotedPath(const SourceFile &script, StringRef header) {
  StringRef text = script.text;
  for (StringRef name = header; name.size() > 1; name = path::parent_path(name))
    for (const char *end : {"\"", "/\""})
      for (size_t at = 0; (at = text.find("\"" + name.str() + end, at + 1)) != StringRef::npos;)
        if (name == header || text.take_front(at).ends_with("DIRECTORY FILES ") ||
            text.substr(at + name.size() + 2).starts_with(":"))
          return at;
  return StringRef::npos;
}

// Lines with their continuations.
std::vector<StringRef> splitMakeLines(StringRef text) {
  std::vector<StringRef> lines;
  for (size_t end = 0; !text.empty();) {
    end = text.find('\n', end);
    if (end != StringRef::npos && text.take_front(end).rtrim('\r').ends_with("\\")) {
      end++;
      continue;
    }
    lines.push_back(text.take_front(end));
    text = text.substr(std::exchange(end, 0)).substr(1);
  }
  return lines;
}

bool namesFile(StringRef line, StringRef folder, StringRef header) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(line, words, " \t\r\n\\=;\"'");
  return llvm::any_of(words, [&](StringRef word) {
    if (path::filename(word) == "*" + path::extension(header).str())
      return realPath(folder, path::parent_path(word)) == path::parent_path(header);
    return path::filename(word) == path::filename(header);
  });
}

// Automake's lists of installed headers, or a command that copies into a folder for includes and
// names the header itself or through a variable.
size_t findMakeRule(const SourceFile &script, StringRef header) {
  static const llvm::Regex automakeList("^[a-z_]*include[a-z_]*_HEADERS *[+]?=");
  static const llvm::Regex copying("^\t.*(install|cp ).*inc", llvm::Regex::IgnoreCase);
  std::vector<StringRef> lines = splitMakeLines(script.text);
  std::vector<StringRef> variables;
  for (StringRef line : lines)
    if (line.contains('=') && namesFile(line, path::parent_path(script.path), header))
      variables.push_back(line.split('=').first.rtrim(" \t+:?"));
  for (StringRef line : lines) {
    auto isUsed = [&](StringRef name) {
      return line.contains("$(" + name.str() + ")") || line.contains("${" + name.str() + "}");
    };
    if ((automakeList.match(line) || copying.match(line)) &&
        (llvm::any_of(variables, isUsed) ||
         namesFile(line, path::parent_path(script.path), header)))
      return line.data() - script.text.data();
  }
  return StringRef::npos;
}

// A rule with a recipe. A target that starts with a variable may lie in any folder, so it counts
// unless the rule reads the source.
size_t findRuleWithTarget(const SourceFile &script, StringRef source) {
  StringRef name = path::filename(source);
  if (!StringRef(script.text).contains(name))
    return StringRef::npos;
  auto listsSource = [&](StringRef list, bool inAnyFolder) {
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(list, words, " \t\r\n\\");
    return llvm::any_of(words, [&](StringRef word) {
      return path::filename(word) == name &&
             (word.starts_with("$") ? inAnyFolder
                                    : realPath(path::parent_path(script.path), word) == source);
    });
  };
  std::vector<StringRef> lines = splitMakeLines(script.text);
  for (auto [line, next] : llvm::zip(lines, llvm::drop_begin(lines))) {
    if (!next.starts_with("\t") || !line.contains(':') || line.starts_with("\t") ||
        line.starts_with("#"))
      continue;
    auto [targets, inputs] = line.split(':');
    if (listsSource(targets, /*inAnyFolder=*/!listsSource(inputs, /*inAnyFolder=*/false)))
      return line.data() - script.text.data();
  }
  return StringRef::npos;
}

bool isMakefile(const SourceFile &script) {
  return path::filename(script.path).contains_insensitive("makefile");
}

} // namespace

BuildRules::BuildRules(const std::set<std::string> &folders, SourceFiles &files) {
  std::set<StringRef> seen;
  for (StringRef folder : folders)
    for (; folder.size() > 1 && seen.insert(folder).second; folder = path::parent_path(folder))
      for (const char *name : {"/cmake_install.cmake", "/meson-info/intro-installed.json",
                               "/Makefile.am", "/Makefile", "/makefile", "/GNUmakefile"})
        if (const SourceFile *script = files.load(folder.str() + name))
          scripts.push_back(script);
}

std::optional<Place> BuildRules::findInstallRule(StringRef header) const {
  for (const SourceFile *script : scripts) {
    size_t offset =
        isMakefile(*script) ? findMakeRule(*script, header) : findQuotedPath(*script, header);
    if (offset != StringRef::npos)
      return script->place(offset);
  }
  return std::nullopt;
}

std::optional<Place> BuildRules::findWritingRule(StringRef source) const {
  for (const SourceFile *script : scripts)
    if (size_t offset = isMakefile(*script) ? findRuleWithTarget(*script, source) : StringRef::npos;
        offset != StringRef::npos)
      return script->place(offset);
  return std::nullopt;
}

} // namespace cachefrag

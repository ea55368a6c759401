// A source file as it is written: its bytes, its lines and its tokens before preprocessing.
#ifndef CF_APPLY_TEXT_SOURCE_FILE_H
#define CF_APPLY_TEXT_SOURCE_FILE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

namespace cachefrag {

using llvm::ArrayRef;
using llvm::StringRef;

constexpr unsigned NoOffset = ~0U;

// The bytes of a file from `begin` up to, but not including, `end`.
struct Range {
  unsigned begin = 0, end = 0;

  bool empty() const { return begin >= end; }
  bool contains(unsigned offset) const { return begin <= offset && offset < end; }
  bool operator==(Range other) const { return begin == other.begin && end == other.end; }
};

struct Token : Range {
  enum Kind { Word, Comment, Other };

  StringRef text;
  Kind kind = Other;
  bool startsDirective = false;
  bool inDirective = false;

  bool is(StringRef spelling) const { return text == spelling; }
  bool isOneOf(std::initializer_list<StringRef> spellings) const;
  // 1 for an opening bracket of any shape, -1 for a closing one, else 0.
  int nesting() const;
};

// A line of a file, for messages.
struct Place {
  std::string path;
  unsigned line = 0;

  std::string describe() const;
};

// `path` relative to the working directory if it lies under it, else unchanged.
std::string displayPath(StringRef path);

// The absolute path without links, or without dots where there is no such file.
std::string realPath(StringRef directory, StringRef path);

bool isUnder(StringRef path, StringRef directory);

std::string commonDirectory(StringRef directory, StringRef path);

// The top of the Git work tree that holds the path, or nothing.
std::string workTreeOf(StringRef path);

// Whether the name is that of a C or C++ file which is compiled, rather than included.
bool isMainFileName(StringRef path);

class SourceFile {
public:
  SourceFile(std::string path, std::string text) : path(std::move(path)), text(std::move(text)) {}
  SourceFile(const SourceFile &) = delete;
  SourceFile &operator=(const SourceFile &) = delete;

  const std::string path; // real
  const std::string text;

  // Comments included. An empty token stands at the end, so every search for a next token ends.
  const std::vector<Token> &tokens() const;
  ArrayRef<Token> tokens(Range range) const;
  // The token that holds the offset, or else the first after it.
  const Token *tokenAt(unsigned offset) const;
  const Token *nextCode(const Token *token) const;
  const Token *previousCode(const Token *token) const;

  StringRef slice(Range range) const { return StringRef(text).slice(range.begin, range.end); }
  unsigned lineBreaks(Range range) const { return slice(range).count('\n'); }
  unsigned lineStart(unsigned offset) const;
  // The white space that opens the offset's line.
  StringRef indentation(unsigned offset) const;
  bool startsLine(unsigned offset) const;
  // How the offset's line ends.
  StringRef newline(unsigned offset) const;
  Place place(unsigned offset) const { return {path, lineBreaks({0, offset}) + 1}; }

private:
  mutable std::vector<Token> lexed;
};

struct Position {
  const SourceFile *file = nullptr; // null in a system header or on the command line
  unsigned offset = 0;

  Place place() const { return file->place(offset); }
  bool operator==(Position other) const { return file == other.file && offset == other.offset; }
  bool operator<(Position other) const {
    return std::make_pair(path(), offset) < std::make_pair(other.path(), other.offset);
  }

private:
  StringRef path() const { return file ? StringRef(file->path) : StringRef(); }
};

// Holds each file once, whichever units and threads read it.
class SourceFiles {
public:
  const SourceFile *add(const std::string &path, StringRef text);
  // Null if the file cannot be read.
  const SourceFile *load(const std::string &path);

private:
  std::mutex mutex;
  std::map<std::string, SourceFile> files;
};

// The offsets at which `word` stands in `text` as a whole identifier.
std::vector<unsigned> findWord(StringRef text, StringRef word);

// The same for a file, without its comments and strings.
std::vector<unsigned> findCodeWord(const SourceFile &file, StringRef word);

} // namespace cachefrag

#endif

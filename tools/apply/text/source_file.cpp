#include "text/source_file.h"

#include "clang/Basic/CharInfo.h"
#include "clang/Basic/Version.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <set>

namespace cachefrag {
namespace {

Token::Kind kindOf(const clang::Token &token) {
  if (token.is(clang::tok::comment))
    return Token::Comment;
  return token.is(clang::tok::raw_identifier) ? Token::Word : Token::Other;
}

// A token that follows a continued line at once begins with the continuation.
StringRef withoutContinuation(StringRef spelling) {
  while (spelling.consume_front("\\\n") || spelling.consume_front("\\\r\n")) {
  }
  return spelling;
}

std::vector<Token> lex(const std::string &text) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.DollarIdents = true;
#if CLANG_VERSION_MAJOR >= 19
  language.RawStringLiterals = true;
#endif
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  lexer.SetCommentRetentionState(true);

  std::vector<Token> tokens;
  bool inDirective = false;
  clang::Token raw;
  do {
    lexer.LexFromRawLexer(raw);
    Token token;
    token.end = lexer.getBufferLocation() - text.data();
    token.begin = token.end - raw.getLength();
    token.text = withoutContinuation(StringRef(text).slice(token.begin, token.end));
    token.kind = kindOf(raw);
    if (raw.isAtStartOfLine() || raw.is(clang::tok::eof))
      inDirective = token.startsDirective = raw.is(clang::tok::hash);
    token.inDirective = inDirective;
    tokens.push_back(token);
  } while (raw.isNot(clang::tok::eof));
  return tokens;
}

bool continuesWord(char byte) {
  return clang::isAsciiIdentifierContinue(byte, /*AllowDollar=*/true);
}

} // namespace

bool Token::isOneOf(std::initializer_list<StringRef> spellings) const {
  return llvm::is_contained(spellings, text);
}

int Token::nesting() const {
  return static_cast<int>(isOneOf({"(", "[", "{"})) - static_cast<int>(isOneOf({")", "]", "}"}));
}

std::string Place::describe() const {
  llvm::SmallString<0> plain(path);
  llvm::sys::path::remove_dots(plain, /*remove_dot_dot=*/true);
  return displayPath(plain) + (line ? ":" + std::to_string(line) : "");
}

std::string displayPath(StringRef path) {
  static const std::string here = realPath("", ".");
  return (isUnder(path, here) && path != here ? path.drop_front(here.size()).ltrim('/') : path)
      .str();
}

std::string realPath(StringRef directory, StringRef path) {
  llvm::SmallString<0> full(llvm::sys::path::is_absolute(path) ? "" : directory);
  llvm::sys::path::append(full, path);
  llvm::SmallString<0> real;
  if (!llvm::sys::fs::real_path(full, real))
    return real.str().str();
  llvm::sys::path::remove_dots(full, /*remove_dot_dot=*/true);
  return full.str().str();
}

bool isUnder(StringRef path, StringRef directory) {
  return path.consume_front(directory.rtrim('/')) && (path.empty() || path.front() == '/');
}

std::string commonDirectory(StringRef directory, StringRef path) {
  while (directory.size() > 1 && !isUnder(path, directory))
    directory = llvm::sys::path::parent_path(directory);
  return directory.str();
}

std::string workTreeOf(StringRef path) {
  for (; path.size() > 1; path = llvm::sys::path::parent_path(path))
    if (llvm::sys::fs::exists(path + "/.git"))
      return path.str();
  return "";
}

bool isMainFileName(StringRef path) {
  static const std::set<std::string> extensions = {".c",    ".cc",  ".cpp",  ".cxx",  ".c++", ".cp",
                                                   ".cppm", ".ccm", ".cxxm", ".c++m", ".ixx"};
  return extensions.count(llvm::sys::path::extension(path).lower());
}

const std::vector<Token> &SourceFile::tokens() const {
  if (lexed.empty())
    lexed = lex(text);
  return lexed;
}

ArrayRef<Token> SourceFile::tokens(Range range) const {
  const Token *first = tokenAt(range.begin);
  return {first, std::max(first, tokenAt(range.end))};
}

const Token *SourceFile::tokenAt(unsigned offset) const {
  const std::vector<Token> &all = tokens();
  return &*std::partition_point(all.begin(), all.end() - 1,
                                [&](const Token &token) { return token.end <= offset; });
}

const Token *SourceFile::nextCode(const Token *token) const {
  while (token != &tokens().back() && (++token)->kind == Token::Comment) {
  }
  return token;
}

const Token *SourceFile::previousCode(const Token *token) const {
  while (token != tokens().data())
    if ((--token)->kind != Token::Comment)
      return token;
  return &tokens().back();
}

unsigned SourceFile::lineStart(unsigned offset) const {
  return StringRef(text).take_front(offset).rfind('\n') + 1;
}

StringRef SourceFile::indentation(unsigned offset) const {
  return StringRef(text).drop_front(lineStart(offset)).take_while(clang::isHorizontalWhitespace);
}

bool SourceFile::startsLine(unsigned offset) const {
  return lineStart(offset) + indentation(offset).size() == offset;
}

StringRef SourceFile::newline(unsigned offset) const {
  size_t end = text.find('\n', offset);
  if (end == std::string::npos)
    end = text.rfind('\n');
  return end != std::string::npos && end > 0 && text[end - 1] == '\r' ? "\r\n" : "\n";
}

const SourceFile *SourceFiles::add(const std::string &path, StringRef text) {
  std::lock_guard<std::mutex> lock(mutex);
  auto known = files.find(path);
  if (known == files.end())
    known = files.try_emplace(path, path, text.str()).first;
  return &known->second;
}

const SourceFile *SourceFiles::load(const std::string &path) {
  {
    std::lock_guard<std::mutex> lock(mutex);
    if (auto known = files.find(path); known != files.end())
      return &known->second;
  }
  if (!llvm::sys::fs::is_regular_file(path))
    return nullptr;
  auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? add(path, (*buffer)->getBuffer()) : nullptr;
}

std::vector<unsigned> findWord(StringRef text, StringRef word) {
  std::vector<unsigned> offsets;
  if (word.empty())
    return offsets;
  for (size_t at = text.find(word); at != StringRef::npos; at = text.find(word, at + 1)) {
    size_t end = at + word.size();
    if ((at == 0 || !continuesWord(text[at - 1])) &&
        (end == text.size() || !continuesWord(text[end])))
      offsets.push_back(at);
  }
  return offsets;
}

std::vector<unsigned> findCodeWord(const SourceFile &file, StringRef word) {
  std::vector<unsigned> offsets = findWord(file.text, word);
  llvm::erase_if(offsets, [&](unsigned offset) { return !file.tokenAt(offset)->is(word); });
  return offsets;
}

} // namespace cachefrag

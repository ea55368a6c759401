#include "storage/additions.h"

#include "text/directives.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace cachefrag {
namespace {

constexpr StringRef ByteOrderMark = "\xEF\xBB\xBF";

// Even a mutex that nobody else wants costs about as much as malloc. Any header of the C library
// gives glibc's version. The macro may be defined again, alike, by another patched file.
constexpr const char *LockTest[] = {
    "#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 232",
    "#include <sys/single_threaded.h>",
    "#define CACHEFRAG_NEEDS_LOCK (!__libc_single_threaded)",
    "#else",
    "#define CACHEFRAG_NEEDS_LOCK 1",
    "#endif"};

bool opensFunctionsOnOwnLine(const SourceFile &file) {
  return llvm::any_of(file.tokens(), [&](const Token &token) {
    return token.is("{") && token.begin == file.lineStart(token.begin) &&
           file.previousCode(&token)->is(")");
  });
}

unsigned endWithComments(const SourceFile &file, const Token *token) {
  while (token[1].kind == Token::Comment && !file.lineBreaks({token->end, token[1].begin}))
    token++;
  return token->end;
}

// The directives before the use that hold wherever it does, outside all braces.
std::vector<const Token *> directivesBefore(Position use) {
  const SourceFile &file = *use.file;
  std::vector<IfBlock> blocks = findIfBlocks(file, {0, NoOffset});
  auto isNarrower = [&](unsigned offset) {
    return llvm::any_of(blocks, [&](const IfBlock &block) {
      for (size_t index = 0; index < block.branchCount(); index++)
        if (Range branch = block.branch(index); branch.contains(offset))
          return !branch.contains(use.offset);
      return false;
    });
  };
  std::vector<const Token *> directives;
  int depth = 0;
  for (const Token &token : file.tokens({0, use.offset})) {
    depth += token.inDirective ? 0 : token.nesting();
    if (token.startsDirective && !depth && !isNarrower(withDirective(&token).end))
      directives.push_back(&token);
  }
  return directives;
}

// Macros that choose what a system header declares stand before the first one, or in the file's
// leading directives.
unsigned findPlaceOfIncludes(const SourceFile &file, ArrayRef<const Token *> directives) {
  const Token *firstCode = llvm::find_if(ArrayRef(file.tokens()), [](const Token &token) {
    return !token.inDirective && token.kind != Token::Comment;
  });
  std::pair<int, unsigned> best = {0, 0};
  for (const Token *directive : directives) {
    Range line = withDirective(directive);
    bool isInclude = directiveName(file, *directive) == "include";
    if (isInclude || directive < firstCode)
      best =
          std::max(best, {1 + isInclude + (isInclude && file.slice(line).contains('<')), line.end});
  }
  const Token *head = file.tokens().data();
  if (!best.first && head->kind == Token::Comment) {
    while (head[1].kind == Token::Comment && file.lineBreaks({head->end, head[1].begin}) < 2)
      head++;
    if (file.lineBreaks({head->end, head[1].begin}) > 1)
      return head->end;
  }
  return best.second;
}

std::string counted(size_t count, const char *noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

} // namespace

std::string fillIn(StringRef code, const Words &words) {
  std::string result;
  for (size_t at = 0; (at = code.find('$')) != StringRef::npos;) {
    StringRef word = code.substr(at + 1).take_while(llvm::isAlpha);
    result += code.take_front(at).str() + words.at(word);
    code = code.substr(at + 1 + word.size());
  }
  return result + code.str();
}

std::string indentationStep(const SourceFile &file) {
  std::map<StringRef, size_t> counts;
  for (const Token &token : file.tokens()) {
    if (!token.is("{") || token.inDirective || !file.startsLine((&token)[1].begin))
      continue;
    StringRef inner = file.indentation((&token)[1].begin);
    if (inner.consume_front(file.indentation(token.begin)) && !inner.empty() &&
        !(&token)[1].isOneOf({"public", "protected", "private"}))
      counts[inner]++;
  }
  auto commonest = std::max_element(counts.begin(), counts.end(), llvm::less_second());
  return commonest == counts.end() ? "  " : commonest->first.str();
}

std::vector<std::string> restyle(StringRef code, const SourceFile &file) {
  std::string step = indentationStep(file);
  bool breaksBeforeBrace = opensFunctionsOnOwnLine(file);
  std::vector<std::string> lines;
  for (StringRef line : llvm::split(code.trim('\n'), '\n')) {
    std::string indentation;
    while (line.consume_front("  "))
      indentation += step;
    if (breaksBeforeBrace && indentation.empty() && line.ends_with(") {"))
      lines.insert(lines.end(), {line.drop_back(2).str(), "{"});
    else
      lines.push_back(indentation + line.str());
  }
  return lines;
}

std::string unusedName(const std::string &name, ArrayRef<const SourceFile *> files) {
  for (unsigned number = 1;; number++) {
    std::string candidate = number == 1 ? name : name + std::to_string(number);
    if (llvm::none_of(
            files, [&](const SourceFile *file) { return !findCodeWord(*file, candidate).empty(); }))
      return candidate;
  }
}

Position findPlaceBefore(const SourceFile &file, Range users, unsigned anchor) {
  unsigned offset = users.begin;
  for (const Branch &branch : branchesAround({&file, users.begin}))
    if (!branch.text().contains(users.end - 1) && !branch.text().contains(anchor))
      offset = std::min(offset, branch.block.whole().begin);
  const Token *previous = file.previousCode(file.tokenAt(offset));
  while (!previous->empty() && !previous->inDirective && !previous->isOneOf({";", "{", "}"}))
    previous = file.previousCode(previous);
  return {&file, previous->empty() ? 0 : endWithComments(file, previous)};
}

Edit replace(const SourceFile &file, Range range, const llvm::Twine &text) {
  Edit edit = {&file, range, {}};
  edit.text.write(text);
  return edit;
}

void Additions::addCode(Position place, ArrayRef<std::string> lines) {
  code.emplace_back(place, lines);
}

void Additions::include(Position firstUse, std::initializer_list<StringRef> wanted) {
  const SourceFile &file = *firstUse.file;
  std::vector<const Token *> directives = directivesBefore(firstUse);
  for (StringRef header : wanted)
    if (llvm::none_of(directives, [&](const Token *directive) {
          return directiveName(file, *directive) == "include" &&
                 file.slice(withDirective(directive)).contains(header);
        }))
      headers[{&file, findPlaceOfIncludes(file, directives)}].insert(header);
}

void Additions::includeLock(Position firstUse, StringRef header) {
  include(firstUse, {header});
  lockTests.insert(
      {firstUse.file, findPlaceOfIncludes(*firstUse.file, directivesBefore(firstUse))});
}

void Additions::merge(const Additions &other) {
  lockTests.insert(other.lockTests.begin(), other.lockTests.end());
  llvm::append_range(code, other.code);
  for (const auto &[place, names] : other.headers)
    headers[place].insert(names.begin(), names.end());
}

std::vector<Edit> Additions::toEdits() const {
  std::map<Position, std::vector<std::string>> linesAt;
  std::set<Position> wantBlankLine;
  for (const auto &[place, names] : headers) {
    std::vector<std::string> &lines = linesAt[place];
    const SourceFile &file = *place.file;
    if (place.offset &&
        !file.slice({file.lineStart(place.offset), place.offset}).contains("include"))
      lines.emplace_back();
    for (StringRef name : names)
      lines.push_back("#include " + name.str());
  }
  for (Position place : lockTests)
    llvm::append_range(linesAt[place], ArrayRef(LockTest));
  for (const auto &[place, lines] : code) {
    linesAt[place].emplace_back();
    llvm::append_range(linesAt[place], lines);
    wantBlankLine.insert(place);
  }
  std::vector<Edit> edits;
  for (const auto &[place, lines] : linesAt) {
    const SourceFile &file = *place.file;
    std::string newline = file.newline(place.offset).str();
    std::string text = llvm::join(lines, newline);
    if (!place.offset) {
      unsigned start = StringRef(file.text).starts_with(ByteOrderMark) ? ByteOrderMark.size() : 0;
      edits.push_back(replace(file, {start, start}, text + newline + newline));
      continue;
    }
    const Token *next = file.tokenAt(place.offset);
    if (wantBlankLine.count(place) && !next->empty())
      for (unsigned breaks = file.lineBreaks({place.offset, next->begin}); breaks < 2; breaks++)
        text += newline;
    edits.push_back(replace(file, {place.offset, place.offset}, newline + text));
  }
  return edits;
}

std::string Rewrite::describeCounts() const {
  std::vector<std::string> parts;
  for (auto [count, noun] : {std::pair(allocationCount, "allocation"),
                             std::pair(releaseCount, "release"), std::pair(useCount, "use")})
    if (count)
      parts.push_back(counted(count, noun));
  return parts.empty() ? "" : "; rewritten: " + llvm::join(parts, ", ");
}

} // namespace cachefrag

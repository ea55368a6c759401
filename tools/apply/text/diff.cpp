#include "text/diff.h"

#include "llvm/Support/FormatVariadic.h"

#include <cstdio>

namespace cachefrag {
namespace {

constexpr size_t ContextLines = 3;
// A stretch with more pairs of lines than this is shown as replaced whole.
constexpr size_t MaxComparedPairs = size_t{1} << 24;

struct Line {
  char mark; // ' ', '-' or '+'
  StringRef text;
};

std::vector<StringRef> splitLines(StringRef text) {
  std::vector<StringRef> lines;
  while (!text.empty()) {
    size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.push_back(text.take_front(end));
    text = text.drop_front(end);
  }
  return lines;
}

void mark(char sign, ArrayRef<StringRef> lines, std::vector<Line> &out) {
  for (StringRef line : lines)
    out.push_back({sign, line});
}

// Keeps a longest common subsequence.
void compare(ArrayRef<StringRef> before, ArrayRef<StringRef> after, std::vector<Line> &out) {
  size_t from = 0;
  size_t to = 0;
  if (before.size() * after.size() <= MaxComparedPairs) {
    std::vector<std::vector<uint32_t>> common(before.size() + 1,
                                              std::vector<uint32_t>(after.size() + 1));
    for (size_t i = before.size(); i-- > 0;)
      for (size_t j = after.size(); j-- > 0;)
        common[i][j] = before[i] == after[j] ? common[i + 1][j + 1] + 1
                                             : std::max(common[i + 1][j], common[i][j + 1]);
    while (from < before.size() && to < after.size())
      if (before[from] == after[to]) {
        out.push_back({' ', before[from++]});
        to++;
      } else if (common[from + 1][to] >= common[from][to + 1]) {
        out.push_back({'-', before[from++]});
      } else {
        out.push_back({'+', after[to++]});
      }
  }
  mark('-', before.drop_front(from), out);
  mark('+', after.drop_front(to), out);
}

// Compares only the lines that the replacements touch.
std::vector<Line> markLines(const FileChange &change) {
  const SourceFile &file = *change.file;
  std::vector<Line> lines;
  unsigned done = 0;
  size_t doneAfter = 0;
  for (ArrayRef<Replacement> rest = change.replacements; !rest.empty();) {
    Range stretch = {file.lineStart(rest.front().range.begin), 0};
    int64_t growth = 0;
    do {
      const Replacement &next = rest.front();
      stretch.end = std::min(file.text.find('\n', next.range.end), file.text.size() - 1) + 1;
      growth += static_cast<int64_t>(next.text.size()) - (next.range.end - next.range.begin);
      rest = rest.drop_front();
    } while (!rest.empty() && file.lineStart(rest.front().range.begin) <= stretch.end);
    mark(' ', splitLines(file.slice({done, stretch.begin})), lines);
    StringRef after =
        StringRef(change.text)
            .substr(doneAfter + (stretch.begin - done), stretch.end - stretch.begin + growth);
    compare(splitLines(file.slice(stretch)), splitLines(after), lines);
    done = stretch.end;
    doneAfter = after.end() - change.text.data();
  }
  mark(' ', splitLines(StringRef(file.text).drop_front(done)), lines);
  return lines;
}

// As Git writes a name: in C's quotes if it must be, and ended by a tab if it holds a space.
std::string quote(StringRef name) {
  std::string escaped;
  for (char byte : name) {
    auto code = static_cast<unsigned char>(byte);
    if (code < ' ' || byte == '"' || byte == '\\' || byte == '\x7f')
      escaped +=
          {'\\', char('0' + (code >> 6)), char('0' + (code >> 3 & 7)), char('0' + (code & 7))};
    else
      escaped += byte;
  }
  if (escaped != name)
    return '"' + escaped + '"';
  return name.contains(' ') ? escaped + '\t' : escaped;
}

size_t countOtherThan(char sign, ArrayRef<Line> lines) {
  return llvm::count_if(lines, [&](const Line &line) { return line.mark != sign; });
}

} // namespace

std::string unifiedDiff(const FileChange &change, StringRef root) {
  std::string name = StringRef(change.file->path).drop_front(root.size()).ltrim('/').str();
  std::string out = "--- " + quote("a/" + name) + "\n+++ " + quote("b/" + name) + "\n";
  std::vector<Line> lines = markLines(change);
  size_t done = 0;
  size_t lineBefore = 1;
  size_t lineAfter = 1;
  for (size_t first = 0; first < lines.size(); first++) {
    if (first < done || lines[first].mark == ' ')
      continue;
    size_t last = first;
    for (size_t next = first; next < lines.size() && next <= last + 2 * ContextLines + 1; next++)
      last = lines[next].mark == ' ' ? last : next;
    size_t begin = first - std::min(first, ContextLines);
    size_t end = std::min(lines.size(), last + 1 + ContextLines);
    ArrayRef<Line> hunk = ArrayRef<Line>(lines).slice(begin, end - begin);
    lineBefore += begin - done;
    lineAfter += begin - done;
    out += llvm::formatv("@@ -{0},{1} +{2},{3} @@\n", lineBefore, countOtherThan('+', hunk),
                         lineAfter, countOtherThan('-', hunk));
    for (const Line &line : hunk)
      out += line.mark + line.text.str() +
             (line.text.back() == '\n' ? "" : "\n\\ No newline at end of file\n");
    lineBefore += countOtherThan('+', hunk);
    lineAfter += countOtherThan('-', hunk);
    done = end;
  }
  return out;
}

} // namespace cachefrag

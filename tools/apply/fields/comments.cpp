#include "fields/comments.h"

#include "text/directives.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

// Doxygen's marks for a comment that follows its subject.
bool pointsBack(StringRef comment) {
  return comment.size() > 3 && comment[3] == '<' && StringRef("*!/").contains(comment[2]);
}

// What the comments on lines of their own say about the style: more than 0 where they follow their
// fields, less where they precede them.
struct Votes {
  int clear = 0;
  int weak = 0; // from one before the closing brace, which may be about what follows the struct
};

Votes countVotes(const SourceFile &file, Range body) {
  Votes votes;
  int depth = 0;
  int uncommentedFields = 0;
  ArrayRef<Token> tokens = file.tokens(body);
  for (const Token *first = tokens.begin(); first < tokens.end(); first++) {
    depth += first->inDirective ? 0 : first->nesting();
    uncommentedFields += static_cast<int>(!depth && first->is(";"));
    if (depth || first->kind != Token::Comment || !file.startsLine(first->begin))
      continue;
    const Token *last = first;
    while (last[1].kind == Token::Comment && file.lineBreaks({last->end, last[1].begin}) < 2)
      last++;
    bool followsField =
        file.previousCode(first)->is(";") && file.lineBreaks({first[-1].end, first->begin}) < 2;
    bool isAboveCode = file.lineBreaks({last->end, last[1].begin}) < 2;
    bool isUnclear = pointsBack(first->text) || (followsField && first[-1].kind == Token::Comment);
    uncommentedFields -= static_cast<int>(followsField);
    if (isAboveCode && last[1].is("}") && !isUnclear)
      (uncommentedFields ? votes.weak : votes.clear) += static_cast<int>(followsField);
    else if (!isUnclear)
      votes.clear += static_cast<int>(followsField) - static_cast<int>(isAboveCode);
    first = last;
  }
  return votes;
}

int countVotesOfFile(const SourceFile &file) {
  int votes = 0;
  std::vector<const Token *> open;
  for (const Token &token : file.tokens()) {
    if (token.inDirective)
      continue;
    if (token.is("{"))
      open.push_back(&token);
    if (!token.is("}") || open.empty())
      continue;
    const Token *name = file.previousCode(open.back());
    if (name->is("struct") || file.previousCode(name)->isOneOf({"struct", "class"})) {
      Votes own = countVotes(file, {open.back()->end, token.begin});
      votes += own.clear + own.weak;
    }
    open.pop_back();
  }
  return votes;
}

// Shares out what lies between two neighbours, either of which may be a brace instead.
class Gap {
public:
  Gap(const SourceFile &file, Range range, Item *previous, Item *next)
      : file(file), range(range), previous(previous), next(next) {
    for (const Token &token : file.tokens(range))
      if (token.startsDirective || !token.inDirective)
        remarks.push_back(withDirective(&token));
    rest = remarks;
  }

  void attach(bool commentsFollow) {
    takeBeside();
    if (previous && !previous->members.empty())
      give(countBelow(commentsFollow));
    for (; next && !rest.empty() && breaks(rest.back().end, next->extent.begin) < 2;
         rest = rest.drop_back())
      next->extent.begin = rest.back().begin;
  }

private:
  unsigned breaks(unsigned begin, unsigned end) const { return file.lineBreaks({begin, end}); }

  void give(size_t count) {
    if (count)
      range.begin = rest[count - 1].end;
    if (previous)
      previous->extent.end = range.begin;
    rest = rest.drop_front(count);
  }

  void takeBeside() {
    bool leadsOnThisLine = !previous || (previous->extent.begin < previous->code.begin &&
                                         !file.startsLine(previous->code.begin));
    if (next && leadsOnThisLine && !breaks(range.begin, range.end))
      return;
    while (!rest.empty() && !breaks(range.begin, rest.front().begin))
      give(1);
  }

  size_t countBelow(bool commentsFollow) const {
    size_t indent = std::max(file.indentation(previous->code.begin).size(),
                             next ? file.indentation(next->code.begin).size() : 0);
    size_t below = 0;
    unsigned end = range.begin;
    for (size_t index = 0; index < rest.size() && breaks(end, rest[index].begin) < 2; index++) {
      StringRef text = file.slice(rest[index]);
      bool isIndented = below == index && file.indentation(rest[index].begin).size() > indent;
      if (commentsFollow || text.front() == '#' || pointsBack(text) || isIndented)
        below = index + 1;
      end = rest[index].end;
    }
    return below;
  }

  const SourceFile &file;
  Range range;
  Item *previous, *next;
  std::vector<Range> remarks;
  ArrayRef<Range> rest;
};

} // namespace

bool commentsFollowFields(const SourceFile &file, Range body) {
  int votes = countVotes(file, body).clear;
  return (votes ? votes : countVotesOfFile(file)) > 0;
}

void attachComments(const SourceFile &file, Range range, bool commentsFollow,
                    std::vector<Item> &items) {
  Item *previous = nullptr;
  for (size_t index = 0; index <= items.size(); index++) {
    Item *next = index < items.size() ? &items[index] : nullptr;
    Range between = {previous ? previous->code.end : range.begin,
                     next ? next->code.begin : range.end};
    Gap(file, between, previous, next).attach(commentsFollow);
    previous = next;
  }
}

void markGroupHeadings(const Layout &layout, std::vector<Item> &items) {
  const SourceFile &file = *layout.key.definition.file;
  auto above = [&](size_t index) {
    return file.slice({items[index].extent.begin, items[index].code.begin});
  };
  auto startsGroup = [&](size_t index) {
    return !index || index == items.size() ||
           file.lineBreaks({items[index - 1].extent.end, items[index].extent.begin}) > 1;
  };
  std::map<size_t, size_t> counts;
  for (size_t first = 0, end = 0; first < items.size(); first = end) {
    bool isPlain = true;
    for (end = first + 1; !startsGroup(end); end++)
      isPlain &= above(end).empty() && !items[end].members.empty();
    StringRef comment = above(first);
    auto isNamed = [&](const Item &item) {
      return !findWord(comment, layout.members[item.members.front()].name).empty();
    };
    if (isPlain && end - first > 1 && !items[first].members.empty() && comment.contains('\n') &&
        !comment.starts_with("///") && !comment.starts_with("/** ") &&
        (!isNamed(items[first]) || std::any_of(&items[first] + 1, items.data() + end, isNamed)))
      counts[first] = end - first;
  }
  if (counts.size() > 1)
    for (auto [first, count] : counts)
      items[first].headedCount = count;
}

} // namespace cachefrag

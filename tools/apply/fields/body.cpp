#include "fields/body.h"

#include "fields/body_printer.h"
#include "fields/statements.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

// Members of one item that stay together, counted within the item.
struct Run {
  size_t item, first, last;
  uint32_t paddingBeforeBytes;
};

std::optional<std::vector<Run>> findRuns(const BodyRequest &request) {
  const std::vector<Item> &items = request.outline.items;
  std::map<uint32_t, Run> homes;
  for (size_t item = 0; item < items.size(); item++)
    for (size_t index = 0; index < items[item].members.size(); index++)
      homes[items[item].members[index]] = {item, index, index, 0};

  std::vector<Run> runs;
  for (const cf_placement &placement :
       ArrayRef(request.suggestion.placements, request.layout.members.size())) {
    if (request.layout.members[placement.member].layout.flags & CF_MEMBER_BASE)
      continue;
    auto home = homes.find(placement.member);
    if (home == homes.end())
      return std::nullopt;
    Run run = home->second;
    run.paddingBeforeBytes = placement.padding_before_bytes;
    if (!runs.empty() && runs.back().item == run.item && runs.back().last + 1 == run.first &&
        !run.paddingBeforeBytes)
      runs.back().last++;
    else if (run.first == 0 || !items[run.item].declarators.empty())
      runs.push_back(run);
    else
      return std::nullopt;
  }
  return runs;
}

class BodyBuilder {
public:
  BodyBuilder(const BodyRequest &request, std::vector<Run> runs)
      : request(request), items(request.outline.items), file(*request.layout.key.definition.file),
        runs(std::move(runs)) {}

  NewBody build() {
    unsigned done = bodyOf(request.layout).begin;
    for (size_t index = 0; index < items.size(); index++) {
      Range gap = {std::exchange(done, items[index].extent.end), items[index].extent.begin};
      if (items[index].members.empty())
        addFixed(index, gap);
      else
        addPlace(index, gap);
    }
    for (const std::string &line : request.lastLines)
      entries.push_back(lineEntry(line, entries.back().accessAfter));
    Range tail = {done, request.layout.closingBrace};
    result.edits.push_back(printBody(request.layout, request.outline, entries, tail));
    addAlignment();
    return std::move(result);
  }

private:
  // The runs that a fixed item needs come before it, even if their places lie further on.
  void addFixed(size_t index, Range gap) {
    for (size_t run = runs.size(); run-- > nextRun;)
      if (llvm::is_contained(items[index].needs, runs[run].item))
        while (nextRun <= run)
          addNextRun();
    entries.push_back(itemEntry(items[index]));
    entries.back().gap = gap;
    result.stretches.push_back({items[index].code, items[index].isConditional});
    fillPlaces(index);
  }

  void addPlace(size_t index, Range gap) {
    places += llvm::count_if(runs, [&](const Run &run) { return run.item == index; });
    size_t first = entries.size();
    fillPlaces(index);
    if (entries.size() == first)
      entries.emplace_back();
    entries[first].gap = gap;
  }

  // A run waits until the fixed items that it needs have been passed.
  void fillPlaces(size_t reached) {
    auto isAhead = [&](size_t need) { return items[need].members.empty() && need > reached; };
    while (nextRun < places && llvm::none_of(items[runs[nextRun].item].needs, isAhead))
      addNextRun();
  }

  void addNextRun() {
    const Run &run = runs[nextRun++];
    const Item &item = items[run.item];
    addPadding(run.paddingBeforeBytes, item.accessBefore);
    if (item.declarators.empty()) {
      entries.push_back(itemEntry(item));
      result.stretches.push_back({item.code, item.isConditional});
    } else {
      entries.push_back(partEntry(item, run));
      result.stretches.push_back(
          {{item.declarators[run.first].code.begin, item.declarators[run.last].code.end}, false});
    }
    if (nextRun == runs.size())
      addPadding(request.suggestion.padding_after_bytes, item.accessAfter);
  }

  // Whether what comes after the range has to start a new line.
  bool endsLine(Range range) const {
    const Token *last = file.tokenAt(range.end - 1);
    return last->inDirective || last->text.starts_with("//") ||
           (last->kind == Token::Comment && file.startsLine(last->begin));
  }

  Entry itemEntry(const Item &item) const {
    Entry entry;
    entry.text.copy(item.extent);
    if (file.startsLine(item.extent.begin))
      entry.indentation = file.indentation(item.extent.begin);
    entry.startsLine = file.tokenAt(item.extent.begin)->startsDirective ||
                       file.lineBreaks({item.extent.begin, item.code.begin}) > 0;
    entry.endsLine = endsLine(item.extent);
    entry.accessBefore = item.accessBefore;
    entry.accessAfter = item.accessAfter;
    entry.isLabel = item.isLabel;
    entry.isBareLabel = item.isLabel && item.extent == item.code;
    return entry;
  }

  // Comments above the whole declaration go with its first declarator, and those after it with the
  // last.
  Entry partEntry(const Item &item, const Run &run) const {
    const Declarator &first = item.declarators[run.first];
    const Declarator &last = item.declarators[run.last];
    Range specifiers = {item.code.begin, item.declarators.front().code.begin};
    Entry entry = itemEntry(item);
    entry.text = {};
    if (run.first == 0) {
      entry.text.copy({item.extent.begin, specifiers.end});
    } else {
      entry.startsLine = !first.above.empty();
      entry.indentation = file.startsLine(item.code.begin)
                              ? std::optional(file.indentation(item.code.begin))
                              : std::nullopt;
      if (entry.startsLine) {
        entry.text.copy(first.above);
        entry.text.write(file.newline(item.code.begin) + file.indentation(item.code.begin));
      }
      entry.text.copy(specifiers);
      if (file.slice(specifiers).rtrim().size() == file.slice(specifiers).size())
        entry.text.write(" ");
    }
    if (&last == &item.declarators.back()) {
      entry.text.copy({first.code.begin, item.extent.end});
      return entry;
    }
    entry.text.copy({first.code.begin, last.code.end});
    entry.text.write(";");
    entry.text.copy(last.beside);
    entry.endsLine = !last.beside.empty();
    return entry;
  }

  static Entry lineEntry(StringRef line, Access access) {
    Entry entry;
    entry.text.write(line);
    entry.startsLine = entry.endsLine = true;
    if (line.starts_with("#"))
      entry.indentation = "";
    entry.accessBefore = entry.accessAfter = access;
    return entry;
  }

  void addPadding(uint32_t sizeBytes, Access access) {
    if (!sizeBytes)
      return;
    const Layout &layout = request.layout;
    std::string name;
    do
      name = PaddingPrefix.str() + "_" + std::to_string(++paddingCount);
    while (!findWord(file.slice(bodyOf(layout)), name).empty());
    bool needsValue = layout.mustInitialiseAll && layout.dialect.cxx11 && !layout.dialect.c;
    std::string line = std::string(access == Access::Private ? "__attribute__((unused)) " : "") +
                       "char " + name + "[" + std::to_string(sizeBytes) + "]" +
                       (needsValue ? " = {}; " : "; ");
    line += request.padsAgainstSharing ? "/* against false sharing between threads */"
                                       : "/* keeps the size and pinned offsets */";
    entries.push_back(lineEntry(line, access));
    result.stretches.push_back({{}, false});
  }

  void addAlignment() {
    const Layout &layout = request.layout;
    if (request.suggestion.align_bytes <= layout.alignBytes)
      return;
    bool hasAlignas = !layout.dialect.c && layout.dialect.cxx11 && layout.keyword != NoOffset;
    const Token *token = file.tokenAt(hasAlignas ? layout.keyword : layout.closingBrace);
    std::string bytes = std::to_string(request.suggestion.align_bytes);
    Edit edit = {&file, {token->end, token->end}, {}};
    edit.text.write(hasAlignas ? " alignas(" + bytes + ")"
                               : " __attribute__((aligned(" + bytes + ")))");
    result.edits.push_back(std::move(edit));
  }

  const BodyRequest &request;
  const std::vector<Item> &items;
  const SourceFile &file;
  std::vector<Run> runs;
  size_t nextRun = 0, places = 0;
  unsigned paddingCount = 0;
  std::vector<Entry> entries;
  NewBody result;
};

} // namespace

std::optional<Reordering> NewBody::reorder(const Layout &layout) const {
  Reordering result;
  result.layout = &layout;
  auto addMembers = [&](auto belongs) {
    for (uint32_t index = 0; index < layout.members.size(); index++)
      if (belongs(layout.members[index]))
        result.order.push_back(index);
  };
  addMembers([](const Member &member) { return member.layout.flags & CF_MEMBER_BASE; });
  for (const Stretch &stretch : stretches) {
    if (stretch.isConditional) {
      size_t before = llvm::count_if(layout.members, [&](const Member &member) {
        return member.offset < stretch.code.begin || member.offset == NoOffset;
      });
      result.unconditionalBefore = std::min(result.unconditionalBefore, before);
      result.unconditionalAfter = std::min(result.unconditionalAfter, result.order.size());
    }
    if (stretch.code.empty())
      result.order.push_back(CF_NONE);
    addMembers([&](const Member &member) { return stretch.code.contains(member.offset); });
  }
  if (result.order.size() - llvm::count(result.order, CF_NONE) != layout.members.size())
    return std::nullopt;
  return result;
}

std::optional<NewBody> rewriteBody(const BodyRequest &request) {
  std::optional<std::vector<Run>> runs = findRuns(request);
  if (!runs)
    return std::nullopt;
  return BodyBuilder(request, std::move(*runs)).build();
}

} // namespace cachefrag

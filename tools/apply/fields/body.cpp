#include "fields/body.h"

#include "fields/body_printer.h"
#include "fields/placement.h"
#include "fields/statements.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace cachefrag {
namespace {

// Placements that follow one another in the suggestion, and whose members belong to one item.
struct Run {
  size_t item;
  ArrayRef<cf_placement> placements;
};

// An entry of the new text, and what it holds.
struct Written {
  Entry entry;
  std::vector<BodyPart> parts;
  const cf_placement *placement = nullptr; // of its first member
};

// Nothing if the order would break up an item. No run crosses the edge of the nest.
std::optional<std::vector<Run>> findRuns(ArrayRef<Item> items, ArrayRef<cf_placement> placements,
                                         const Nest *nest) {
  auto isNested = [&](const cf_placement &one) { return nest && nest->members.count(one.member); };
  std::map<uint32_t, size_t> homes;
  for (size_t item = 0; item < items.size(); item++)
    for (uint32_t member : items[item].members)
      homes[member] = item;
  std::vector<Run> runs;
  for (const cf_placement &placement : placements) {
    auto home = homes.find(placement.member);
    if (home == homes.end())
      continue;
    const Item &item = items[home->second];
    Run *last = runs.empty() ? nullptr : &runs.back();
    if (last && last->item == home->second && last->placements.end() == &placement &&
        isNested(last->placements.back()) == isNested(placement) &&
        (item.branch || (last->placements.back().member + 1 == placement.member &&
                         !placement.padding_before_bytes)))
      last->placements = {last->placements.begin(), &placement + 1};
    else if (item.branch || !item.declarators.empty() || placement.member == item.members.front())
      runs.push_back({home->second, placement});
    else
      return std::nullopt;
  }
  return runs;
}

// A group's heading goes with its first field only if none of the group stays.
void leaveHeadings(std::vector<Item> &items, ArrayRef<Run> runs, ArrayRef<size_t> places) {
  std::vector<bool> stays(items.size());
  for (auto [run, place] : llvm::zip(runs, places))
    if (run.item == place)
      stays[place] = true;
  for (size_t first = 0; first < items.size(); first++)
    for (size_t other = first; other < first + items[first].headedCount; other++)
      if (stays[other] && !stays[first])
        items[first].extent.begin = items[first].code.begin;
}

class BodyBuilder {
public:
  explicit BodyBuilder(const BodyRequest &request)
      : request(request), file(*request.layout.key.definition.file),
        placements(request.suggestion.placements, request.layout.members.size()) {}

  std::optional<NewBody> build() {
    ArrayRef<Item> items = request.outline.items;
    Range body = bodyOf(request.layout);
    std::vector<Written> written = arrange(items, body.begin);
    if (!isPossible || written.empty())
      return std::nullopt;
    auto last =
        llvm::find_if(llvm::reverse(written), [](const Written &one) { return one.placement; });
    if (uint32_t sizeBytes = request.suggestion.padding_after_bytes;
        sizeBytes && last != written.rend())
      written.insert(last.base(), padding(sizeBytes, last->entry.accessAfter, body.begin));
    if (request.nest)
      written = nest(written, *request.nest);
    for (const std::string &line : request.lastLines)
      written.push_back({lineEntry(line, items.back().accessAfter), {}});
    std::vector<Entry> entries = takeEntries(written, result.parts);
    result.edits.push_back(
        printBody(request.layout, items, entries, {items.back().extent.end, body.end}));
    addAlignment();
    return std::move(result);
  }

private:
  static std::vector<Entry> takeEntries(ArrayRef<Written> written, std::vector<BodyPart> &parts) {
    std::vector<Entry> entries;
    for (const Written &one : written) {
      entries.push_back(one.entry);
      llvm::append_range(parts, one.parts);
    }
    return entries;
  }

  // The nested struct stands where the last of its members would, below all that they need.
  std::vector<Written> nest(ArrayRef<Written> written, const Nest &nest) {
    auto isNested = [&](const Written &one) {
      return one.placement && nest.members.count(one.placement->member);
    };
    const Written &last = *llvm::find_if(llvm::reverse(written), isNested);
    Access access = last.entry.accessAfter;
    nestedIndentation = nest.indentation + nest.step;
    std::vector<Written> result;
    auto addLines = [&](ArrayRef<std::string> lines) {
      for (const std::string &line : lines) {
        result.push_back({lineEntry(line, access), {}});
        result.back().entry.indentation = nest.indentation;
      }
    };
    for (const Written &one : written) {
      if (!isNested(one))
        result.push_back(one);
      if (&one != &last)
        continue;
      addLines(nest.linesBefore);
      for (Written inner : llvm::make_filter_range(written, isNested)) {
        Entry entry = lineEntry("", access);
        entry.text = indented(inner.entry.text, nest.step);
        entry.indentation = nestedIndentation;
        result.push_back({std::move(entry), std::move(inner.parts)});
      }
      addLines(nest.linesAfter);
    }
    return result;
  }

  // All lines but the first move right.
  Text indented(const Text &text, StringRef step) const {
    Text result;
    for (Text::Piece piece : text.pieces) {
      result.write(piece.written + (StringRef(piece.written).contains('\n') ? step : ""));
      Range &rest = piece.copied;
      for (size_t length = 0; (length = file.slice(rest).find('\n') + 1); rest.begin += length) {
        result.copy({rest.begin, static_cast<unsigned>(rest.begin + length)});
        result.write(step);
      }
      result.copy(rest);
    }
    return result;
  }

  // The items of the body, or of a branch, with their fields in the new order.
  std::vector<Written> arrange(std::vector<Item> items, unsigned begin) {
    std::optional<std::vector<Run>> runs = findRuns(items, placements, request.nest);
    std::optional<std::vector<size_t>> places;
    if (runs && !items.empty())
      places = placeGroups(items, groupsOf(items, *runs), items.front().accessBefore);
    if (!runs || !places) {
      isPossible = false;
      return {};
    }
    leaveHeadings(items, *runs, *places);
    std::vector<Written> fields = writeRuns(items, *runs);
    std::vector<Written> written;
    for (size_t index = 0, next = 0; index <= items.size(); index++) {
      size_t end = llvm::upper_bound(*places, index) - places->begin();
      std::optional<Range> gap;
      if (index < items.size())
        gap = {index ? items[index - 1].extent.end : begin, items[index].extent.begin};
      bool hasMembers = index < items.size() && !items[index].members.empty();
      // Fields that arrive join those above them, or else open the group of fields below.
      bool keepsGap = index && !items[index - 1].members.empty() &&
                      std::any_of(runs->data() + next, runs->data() + end,
                                  [&](const Run &run) { return run.item == index; });
      for (; next < end; next++) {
        const Item &item = items[(*runs)[next].item];
        if (hasMembers && gap && (!keepsGap || (*runs)[next].item == index))
          written.emplace_back().entry.gap = std::exchange(gap, std::nullopt);
        addRun(item, std::move(fields[next]), written);
      }
      if (gap) {
        written.push_back(hasMembers ? Written() : writeWhole(items[index]));
        written.back().entry.gap = gap;
      }
    }
    return written;
  }

  std::vector<FieldGroup> groupsOf(ArrayRef<Item> items, ArrayRef<Run> runs) const {
    std::vector<FieldGroup> groups;
    for (const Run &run : runs) {
      const Item &item = items[run.item];
      bool isWhole = run.placements.size() == item.members.size();
      groups.push_back(
          {run.item, static_cast<unsigned>(
                         isWhole ? file.lineBreaks(item.headedCount ? item.code : item.extent) + 1
                                 : run.placements.size())});
    }
    return groups;
  }

  void addRun(const Item &item, Written run, std::vector<Written> &written) {
    if (!item.branch && run.placement->padding_before_bytes) {
      written.push_back(
          padding(run.placement->padding_before_bytes, item.accessBefore, item.code.begin - 1));
      written.back().placement = run.placement;
    }
    written.push_back(std::move(run));
  }

  std::vector<Written> writeRuns(ArrayRef<Item> items, ArrayRef<Run> runs) {
    std::vector<Written> written(runs.size());
    for (size_t index = 0; index < items.size(); index++) {
      const Item &item = items[index];
      std::vector<Run> own;
      llvm::copy_if(runs, std::back_inserter(own),
                    [&](const Run &run) { return run.item == index; });
      std::vector<Written> blocks = item.branch ? writeBlocks(item, own) : std::vector<Written>();
      for (size_t run = 0, block = 0; run < runs.size(); run++) {
        if (runs[run].item != index)
          continue;
        if (item.branch)
          written[run] = std::move(blocks[block++]);
        else
          written[run] = item.declarators.empty() ? writeWhole(item) : writePart(item, runs[run]);
        written[run].placement = runs[run].placements.data();
        keepBlankLines(items, index, written[run].entry);
      }
    }
    return written;
  }

  // Blank lines that set a field and its comment apart go with them.
  void keepBlankLines(ArrayRef<Item> items, size_t index, Entry &entry) const {
    auto isBlankBefore = [&](size_t item) {
      return file.lineBreaks({items[item - 1].extent.end, items[item].extent.begin}) > 1;
    };
    const Item &item = items[index];
    if (item.branch || item.declarators.size() > 1 ||
        file.lineBreaks(item.extent) == file.lineBreaks(item.code))
      return;
    bool isFirst = !index || items[index - 1].isLabel;
    bool isLast = index + 1 == items.size();
    bool before = !isFirst && isBlankBefore(index);
    bool after = !isLast && isBlankBefore(index + 1);
    entry.wantsBlankBefore = before || (isFirst && after);
    entry.wantsBlankAfter = entry.wantsBlankBefore && (after || isLast);
  }

  // One #if block for each run. The branch is put in order as a whole and then cut, so that what
  // lies between its fields keeps its neighbours. The largest piece keeps the other branches.
  std::vector<Written> writeBlocks(const Item &item, ArrayRef<Run> runs) {
    Range text = item.branch->text();
    std::vector<Written> inner = arrange(item.inner, text.begin);
    const Run *largest =
        std::max_element(runs.begin(), runs.end(), [](const Run &left, const Run &right) {
          return left.placements.size() < right.placements.size();
        });
    std::vector<Written> blocks;
    ArrayRef<Written> rest = inner;
    for (const Run &run : runs) {
      bool isLast = &run == &runs.back();
      ArrayRef<Written> piece = rest.take_while([&](const Written &one) {
        return !one.placement || one.placement < run.placements.end();
      });
      // What lies between two pieces goes with the larger, but a heading with the fields below it.
      while (!isLast && !piece.empty() && !piece.back().placement &&
             (piece.back().parts.empty() || run.placements.size() <= (&run)[1].placements.size()))
        piece = piece.drop_back();
      rest = rest.drop_front(piece.size());
      Range tail = isLast ? Range{item.inner.back().extent.end, text.end} : Range();
      blocks.push_back(writeBlock(item, piece, tail, &run == largest));
    }
    return blocks;
  }

  Written writeBlock(const Item &item, ArrayRef<Written> piece, Range tail, bool isOriginal) const {
    Range text = item.branch->text();
    StringRef indentation = file.indentation(item.code.begin);
    Written block = {itemEntry(item), {{BodyPart::Condition, item.code}}};
    Text &out = block.entry.text = {};
    if (isOriginal) {
      out.copy({item.extent.begin, text.begin});
      block.parts.push_back({BodyPart::OldCode, {item.code.begin, text.begin}});
    } else {
      out.write(llvm::join(item.branch->guard(), (file.newline(text.begin) + indentation).str()));
      block.entry.indentation = indentation;
    }
    std::vector<Entry> entries = takeEntries(piece, block.parts);
    // A blank line that parted fields has no use right below a directive.
    for (Entry &entry : entries) {
      if (entry.gap && entry.gap->begin != text.begin && file.tokens(*entry.gap).empty())
        entry.gap.reset();
      if (!entry.text.pieces.empty())
        break;
    }
    out.append(printBranch(request.layout, item, entries, tail));
    if (isOriginal) {
      out.write(file.indentation(text.end));
      out.copy({text.end, item.extent.end});
      block.parts.push_back({BodyPart::OldCode, {text.end, item.code.end}});
    } else {
      const Token *endif = item.branch->block.directives.back();
      out.write(indentation + file.slice({endif->begin, file.nextCode(endif)->end}));
    }
    return block;
  }

  Written writeWhole(const Item &item) const {
    Written written = {itemEntry(item), {}};
    if (item.isConditional)
      written.parts.push_back({BodyPart::Condition, item.code});
    written.parts.push_back({BodyPart::OldCode, item.code});
    return written;
  }

  Written writePart(const Item &item, const Run &run) const {
    const Declarator &first =
        item.declarators[run.placements.front().member - item.members.front()];
    const Declarator &last = item.declarators[run.placements.back().member - item.members.front()];
    return {partEntry(item, first, last), {{BodyPart::OldCode, {first.code.begin, last.code.end}}}};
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
  Entry partEntry(const Item &item, const Declarator &first, const Declarator &last) const {
    Range specifiers = {item.code.begin, item.declarators.front().code.begin};
    Entry entry = itemEntry(item);
    entry.text = {};
    if (&first == item.declarators.data()) {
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

  // It is compiled where the old text at the offset is.
  Written padding(uint32_t sizeBytes, Access access, unsigned offset) {
    const Layout &layout = request.layout;
    std::string name;
    do
      name = PaddingPrefix.str() + "_" + std::to_string(++paddingCount);
    while (!findWord(file.slice(bodyOf(layout)), name).empty());
    bool needsValue = layout.mustInitialiseAll && layout.dialect.cxx11 && !layout.dialect.c;
    std::string line = std::string(access == Access::Private ? "__attribute__((unused)) " : "") +
                       "char " + name + "[" + std::to_string(sizeBytes) + "]" +
                       (needsValue ? " = {}; " : "; ");
    line += "/* " + request.paddingReason.str() + " */";
    return {lineEntry(line, access), {{BodyPart::Padding, {offset, offset}}}};
  }

  void addAlignment() {
    const Layout &layout = request.layout;
    if (request.suggestion.align_bytes <= layout.alignBytes)
      return;
    bool hasAlignas = !layout.dialect.c && layout.dialect.cxx11 && layout.keyword != NoOffset;
    const Token *token = file.tokenAt(hasAlignas ? layout.keyword : layout.closingBrace);
    std::string bytes = std::to_string(request.suggestion.align_bytes);
    Edit edit = {&file, *token, {}};
    edit.text.write(token->text);
    edit.text.write(hasAlignas ? " alignas(" + bytes + ")"
                               : " __attribute__((aligned(" + bytes + ")))");
    result.edits.push_back(std::move(edit));
  }

  const BodyRequest &request;
  const SourceFile &file;
  ArrayRef<cf_placement> placements;
  unsigned paddingCount = 0;
  std::string nestedIndentation;
  bool isPossible = true;
  NewBody result;
};

} // namespace

std::optional<NewBody> rewriteBody(const BodyRequest &request) {
  return BodyBuilder(request).build();
}

} // namespace cachefrag

#include "fields/body_printer.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

class BodyPrinter {
public:
  BodyPrinter(const Layout &layout, ArrayRef<Item> items, Access access)
      : file(*layout.key.definition.file), open(*file.tokenAt(layout.key.definition.offset)),
        newline(file.newline(open.begin)), labelIndentation(file.indentation(open.begin)),
        fieldIndentation(labelIndentation.str() + "  "), access(access) {
    for (const Item &item : llvm::reverse(items)) {
      if (!file.startsLine(item.code.begin) || file.tokenAt(item.code.begin)->inDirective)
        continue;
      if (item.isLabel)
        labelIndentation = file.indentation(item.code.begin);
      else if (!item.members.empty())
        fieldIndentation = file.indentation(item.code.begin).str();
    }
  }

  Edit printBody(ArrayRef<Entry> entries, Range tail) {
    out.copy(open);
    printAll(entries);
    Range whole = {open.begin, file.tokenAt(tail.end)->end};
    if (mustBreak && !file.lineBreaks(tail)) {
      out.write(newline + file.indentation(open.begin));
      tail.begin = file.tokenAt(tail.begin)->begin;
    }
    out.copy({tail.begin, whole.end});
    return {&file, whole, std::move(out)};
  }

  Text printBranch(ArrayRef<Entry> entries, Range tail) {
    placesStartLines = mustBreak = true;
    printAll(entries);
    if (file.lineBreaks(tail))
      out.copy({tail.begin, file.lineStart(tail.end)});
    else
      out.write(newline);
    return std::move(out);
  }

private:
  void printAll(ArrayRef<Entry> entries) {
    for (; !entries.empty(); entries = entries.drop_front())
      if (entries.front().text.pieces.empty())
        vacate(entries.front().gap);
      else if (entries.front().isBareLabel)
        printBareLabel(entries.front(), entries.drop_front());
      else
        printEntry(entries.front());
    printComments(vacated.value_or(Range()));
  }

  bool hasComments(Range gap) const { return !file.tokens(gap).empty(); }

  void printComments(Range gap) {
    if (!hasComments(gap))
      return;
    out.copy({gap.begin, file.tokens(gap).back().end});
    mustBreak = true;
    opensSection = false;
  }

  // Two gaps that have become neighbours give one, with their headings and any blank line.
  std::optional<Range> joinWithVacated(std::optional<Range> gap) {
    std::optional<Range> earlier = std::exchange(vacated, std::nullopt);
    if (!earlier || !gap)
      return gap ? gap : earlier;
    if (hasComments(*gap)) {
      printComments(*earlier);
      return gap;
    }
    bool prefersEarlier =
        opensSection || hasComments(*earlier) || file.lineBreaks(*earlier) > file.lineBreaks(*gap);
    return prefersEarlier ? earlier : gap;
  }

  void vacate(std::optional<Range> gap) { vacated = joinWithVacated(gap); }

  void place(const Entry &entry, std::optional<Range> ownGap) {
    std::optional<Range> gap = joinWithVacated(ownGap);
    StringRef indentation = entry.indentation.value_or(fieldIndentation);
    if (gap)
      placesStartLines = file.lineBreaks(*gap) && file.startsLine(gap->end);
    if ((entry.wantsBlankBefore || wantsBlank) && !opensSection && placesStartLines &&
        (!gap || file.lineBreaks(*gap) < 2))
      out.write(newline);
    if (gap && placesStartLines) {
      out.copy({gap->begin, file.lineStart(gap->end)});
      out.write(indentation);
    } else if (placesStartLines || mustBreak || entry.startsLine) {
      printComments(gap.value_or(Range()));
      out.write(newline + indentation);
    } else if (gap) {
      out.copy(*gap);
    } else {
      out.write(" ");
    }
    out.append(entry.text);
    mustBreak = entry.endsLine;
    wantsBlank = entry.wantsBlankAfter;
    opensSection = entry.isLabel;
    access = entry.accessAfter;
  }

  Entry label(Access wanted) const {
    Entry entry;
    if (wanted == Access::Public)
      entry.text.write("public:");
    else
      entry.text.write(wanted == Access::Protected ? "protected:" : "private:");
    entry.indentation = labelIndentation;
    entry.accessAfter = wanted;
    entry.isLabel = true;
    return entry;
  }

  void printEntry(const Entry &entry) {
    if (entry.isLabel || entry.accessBefore == access) {
      place(entry, entry.gap);
      return;
    }
    place(label(entry.accessBefore), entry.gap);
    place(entry, std::nullopt);
  }

  // A label that has lost its use is dropped, or gives way to the one that its successors need.
  void printBareLabel(const Entry &entry, ArrayRef<Entry> following) {
    ArrayRef<Entry> rest =
        following.drop_while([](const Entry &next) { return next.text.pieces.empty(); });
    bool governsNothing = rest.empty() || rest.front().isLabel;
    Access needed = governsNothing ? access : rest.front().accessBefore;
    bool changedNothing = entry.accessBefore == entry.accessAfter;
    if (governsNothing ? rest.size() == following.size()
                       : needed == entry.accessAfter && (needed != access || changedNothing))
      place(entry, entry.gap);
    else if (needed == access)
      vacate(entry.gap);
    else
      place(label(needed), entry.gap);
  }

  const SourceFile &file;
  const Token &open;
  StringRef newline, labelIndentation;
  std::string fieldIndentation;
  Access access;
  std::optional<Range> vacated; // a gap that waits for the next entry
  bool placesStartLines = false, mustBreak = false, wantsBlank = false;
  bool opensSection = true; // the last thing written is a brace, a directive or a label
  Text out;
};

} // namespace

Edit printBody(const Layout &layout, ArrayRef<Item> items, ArrayRef<Entry> entries, Range tail) {
  return BodyPrinter(layout, items, items.front().accessBefore).printBody(entries, tail);
}

Text printBranch(const Layout &layout, const Item &block, ArrayRef<Entry> entries, Range tail) {
  return BodyPrinter(layout, block.inner, block.accessBefore).printBranch(entries, tail);
}

} // namespace cachefrag

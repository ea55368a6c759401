#include "fields/body_printer.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

class BodyPrinter {
public:
  BodyPrinter(const Layout &layout, const Outline &outline)
      : file(*layout.key.definition.file), open(*file.tokenAt(layout.key.definition.offset)),
        newline(file.newline(open.begin)), labelIndentation(file.indentation(open.begin)),
        fieldIndentation(labelIndentation.str() + "  "),
        access(layout.isClass ? Access::Private : Access::Public) {
    for (const Item &item : llvm::reverse(outline.items)) {
      if (!file.startsLine(item.code.begin) || file.tokenAt(item.code.begin)->inDirective)
        continue;
      if (item.isLabel)
        labelIndentation = file.indentation(item.code.begin);
      else if (!item.members.empty())
        fieldIndentation = file.indentation(item.code.begin).str();
    }
  }

  Edit print(ArrayRef<Entry> entries, Range tail) {
    out.copy(open);
    for (; !entries.empty(); entries = entries.drop_front())
      if (entries.front().text.pieces.empty())
        vacate(*entries.front().gap);
      else if (entries.front().isBareLabel)
        printBareLabel(entries.front(), entries.drop_front());
      else
        printEntry(entries.front());
    Range whole = {open.begin, file.tokenAt(tail.end)->end};
    if (mustBreak && !file.lineBreaks(tail)) {
      out.write(newline + file.indentation(open.begin));
      tail.begin = file.tokenAt(tail.begin)->begin;
    }
    out.copy({tail.begin, whole.end});
    return {&file, whole, std::move(out)};
  }

private:
  // Keeps the comments of a gap that nothing follows any more.
  void vacate(Range gap) {
    if (file.tokens(gap).empty())
      return;
    out.copy({gap.begin, file.tokens(gap).back().end});
    mustBreak = true;
  }

  void place(const Entry &entry, std::optional<Range> gap) {
    StringRef indentation = entry.indentation.value_or(fieldIndentation);
    if (gap)
      placesStartLines = file.lineBreaks(*gap) && file.startsLine(gap->end);
    if (gap && placesStartLines) {
      out.copy({gap->begin, file.lineStart(gap->end)});
      out.write(indentation);
    } else if (placesStartLines || mustBreak || entry.startsLine) {
      vacate(gap.value_or(Range()));
      out.write(newline + indentation);
    } else if (gap) {
      out.copy(*gap);
    } else {
      out.write(" ");
    }
    out.append(entry.text);
    mustBreak = entry.endsLine;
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

  // A label whose fields have gone is dropped, or gives way to the one that their successors need.
  void printBareLabel(const Entry &entry, ArrayRef<Entry> following) {
    ArrayRef<Entry> rest =
        following.drop_while([](const Entry &next) { return next.text.pieces.empty(); });
    bool isEmptied = rest.size() < following.size();
    bool governsNothing = rest.empty() || rest.front().isLabel;
    if (governsNothing ? !isEmptied : rest.front().accessBefore == entry.accessAfter)
      place(entry, entry.gap);
    else if (governsNothing || rest.front().accessBefore == access)
      vacate(*entry.gap);
    else
      place(label(rest.front().accessBefore), entry.gap);
  }

  const SourceFile &file;
  const Token &open;
  StringRef newline, labelIndentation;
  std::string fieldIndentation;
  Access access;
  bool placesStartLines = false, mustBreak = false;
  Text out;
};

} // namespace

Edit printBody(const Layout &layout, const Outline &outline, ArrayRef<Entry> entries, Range tail) {
  return BodyPrinter(layout, outline).print(entries, tail);
}

} // namespace cachefrag

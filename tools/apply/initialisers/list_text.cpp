#include "initialisers/list_text.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

// An element's place. The text from `beside` to the next one's `content` stays where it is.
struct Slot {
  Range content; // the element, with the comments before it and those before its comma
  unsigned code;
  Range beside;    // the comments that end its line, with the space before them; may be empty
  bool isLineOpen; // whether more code follows on the line
  bool hasLineComment;
};

// Whether a directive stands in the range, outside the list's elements.
bool hasDirective(const List &list, Range range) {
  const SourceFile &file = *list.anchor.file;
  return llvm::any_of(file.tokens(range), [&](const Token &token) {
    return token.startsDirective && llvm::none_of(list.elements, [&](const ListElement &element) {
             return Range{element.first, element.last}.contains(token.begin);
           });
  });
}

// The colon or the bracket before the first element, or null.
const Token *findOpener(const List &list) {
  if (!list.anchor.file || list.elements.front().first == NoOffset)
    return nullptr;
  const SourceFile &file = *list.anchor.file;
  const Token *opener = file.previousCode(file.tokenAt(list.elements.front().first));
  if (list.kind == List::Constructor)
    return opener->is(":") ? opener : nullptr;
  return opener->is(list.kind == List::Braces ? "{" : "(") ? opener : nullptr;
}

// Whether nothing but a comma stands between each element and the next.
bool isPlain(const List &list) {
  const SourceFile &file = *list.anchor.file;
  for (size_t index = 0; index < list.elements.size(); index++) {
    const ListElement &element = list.elements[index];
    if (element.last == NoOffset || element.first > element.last)
      return false;
    const Token *next = file.nextCode(file.tokenAt(element.last));
    bool hasComma = next->is(",");
    next = hasComma ? file.nextCode(next) : next;
    if (index + 1 < list.elements.size()) {
      if (!hasComma || next->begin != list.elements[index + 1].first)
        return false;
    } else if (list.kind == List::Constructor ? !next->is("{")
                                              : next->begin != list.anchor.offset) {
      return false;
    }
  }
  return true;
}

// The last of the comments that follow a token on its line, or the token itself.
const Token *lastOnLine(const SourceFile &file, const Token *token) {
  while (token[1].kind == Token::Comment && !file.lineBreaks({token->end, token[1].begin}))
    token++;
  return token;
}

bool endsLine(const SourceFile &file, const Token *token) {
  return file.lineBreaks({token->end, token[1].begin}) > 0;
}

Slot readSlot(const SourceFile &file, const ListElement &element) {
  const Token *code = file.tokenAt(element.first);
  const Token *previous = file.previousCode(code);
  const Token *first =
      endsLine(file, lastOnLine(file, previous)) ? lastOnLine(file, previous) : previous;
  first++;

  const Token *last = file.tokenAt(element.last);
  if (!endsLine(file, lastOnLine(file, last)))
    last = lastOnLine(file, last);
  const Token *stop = last[1].is(",") && !endsLine(file, last) ? last + 1 : last;
  const Token *comment = lastOnLine(file, stop);
  bool isLineOpen = !endsLine(file, comment);
  comment = isLineOpen ? stop : comment;
  return {{first->begin, last->end},
          code->begin,
          {stop->end, comment->end},
          isLineOpen,
          comment->text.starts_with("//")};
}

class ListPrinter {
public:
  ListPrinter(const SourceFile &file, const List &list) : file(file) {
    for (const ListElement &element : list.elements)
      slots.push_back(readSlot(file, element));
  }

  Edit print(const Token &opener, ArrayRef<ListEntry> entries) {
    out.copy({opener.begin, slots.front().content.begin});
    for (size_t index = 0; index < entries.size(); index++) {
      const Slot *source = entries[index].element ? &slots[*entries[index].element] : nullptr;
      printContent(entries[index], source);
      if (index + 1 == entries.size())
        printEnd(slots.back(), source);
      else if (index + 1 < slots.size())
        printSeparator(slots[index], slots[index + 1], source);
      else
        printNewSeparator(source);
    }
    return {&file, {opener.begin, slots.back().beside.end}, std::move(out)};
  }

private:
  void printContent(const ListEntry &entry, const Slot *source) {
    if (source)
      out.copy({source->content.begin, source->code});
    out.write(entry.before);
    if (source)
      out.copy({source->code, source->content.end});
    out.write(entry.after);
  }

  void breakLine(const Slot &place) {
    out.write(file.newline(place.code) + file.indentation(place.code));
  }

  // In mid-line, a block comment goes before the comma, so that it stays its element's.
  void printEnd(const Slot &place, const Slot *source) {
    bool hasComment = source && !source->beside.empty();
    bool goesFirst = hasComment && place.isLineOpen && !source->hasLineComment;
    if (goesFirst)
      out.copy(source->beside);
    out.copy({place.content.end, place.beside.begin});
    if (hasComment && !goesFirst)
      out.copy(source->beside);
    if (hasComment && !goesFirst && place.isLineOpen)
      breakLine(place);
  }

  void printSeparator(const Slot &place, const Slot &next, const Slot *source) {
    printEnd(place, source);
    out.copy({place.beside.end, next.content.begin});
  }

  void printNewSeparator(const Slot *source) {
    const Slot &last = slots.back();
    bool hasComment = source && !source->beside.empty();
    out.write(",");
    if (hasComment)
      out.copy(source->beside);
    if (!file.tokenAt(last.code)->inDirective &&
        (hasComment || file.startsLine(last.content.begin)))
      breakLine(last);
    else
      out.write(" ");
  }

  const SourceFile &file;
  std::vector<Slot> slots;
  Text out;
};

} // namespace

std::optional<Edit> rearrangeList(const List &list, ArrayRef<ListEntry> entries) {
  const Token *opener = findOpener(list);
  if (!opener || !isPlain(list) || hasDirective(list, {opener->begin, list.elements.back().last}))
    return std::nullopt;
  return ListPrinter(*list.anchor.file, list).print(*opener, entries);
}

bool canPrefix(const List &list, size_t element) {
  unsigned first = list.elements[element].first;
  if (!list.anchor.file || first == NoOffset ||
      (element && list.elements[element - 1].last >= first))
    return false;
  const SourceFile &file = *list.anchor.file;
  return file.previousCode(file.tokenAt(first))->isOneOf({"{", ","});
}

std::optional<Edit> prefixElements(const List &list, ArrayRef<std::string> prefixes) {
  const Token *opener = findOpener(list);
  if (!opener || hasDirective(list, {opener->begin, list.anchor.offset}))
    return std::nullopt;
  const SourceFile &file = *list.anchor.file;
  Edit edit = {&file, {opener->begin, file.tokenAt(list.anchor.offset)->end}, {}};
  unsigned done = opener->begin;
  for (auto [element, prefix] : llvm::zip(list.elements, prefixes))
    if (!prefix.empty()) {
      edit.text.copy({std::exchange(done, element.first), element.first});
      edit.text.write(prefix);
    }
  edit.text.copy({done, edit.range.end});
  return edit;
}

} // namespace cachefrag

#include "fields/outline.h"

#include "fields/comments.h"
#include "fields/statements.h"
#include "text/directives.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

// What follows a comma in a joint declaration: the comments on its line, then the next declarator.
void splitAtComma(const SourceFile &file, const Token *comma,
                  std::vector<Declarator> &declarators) {
  const Token *code = file.nextCode(comma);
  const Token *above = comma + 1;
  declarators.back().code.end = comma[-1].end;
  if (file.lineBreaks({comma->end, code->begin}))
    for (; above < code && !file.lineBreaks({comma->end, above->begin}); above++)
      declarators.back().beside = {comma->end, above->end};
  if (above < code && file.startsLine(code->begin))
    declarators.push_back({{above->begin, code[-1].end}, {code->begin, 0}, {}});
  else
    declarators.push_back({{}, {above->begin, 0}, {}});
}

// None if it declares a name that is not a field's.
std::vector<const Declaration *> fieldsOf(const Statement &statement) {
  std::vector<const Declaration *> fields;
  for (const Declaration *declaration : statement.declarations)
    if (declaration->kind == Declaration::Field)
      fields.push_back(declaration);
    else if (declaration->kind != Declaration::Other || !declaration->names.empty())
      return {};
  return fields;
}

// Nothing unless the statement is specifiers, which define no type, and then a list of declarators.
std::vector<Declarator> splitDeclarators(const SourceFile &file, const Statement &statement) {
  std::vector<const Declaration *> fields = fieldsOf(statement);
  if (fields.empty())
    return {};
  std::vector<Declarator> declarators;
  int depth = 0;
  for (const Token &token : file.tokens(statement.code)) {
    if (token.inDirective || (token.is("{") && declarators.empty()))
      return {};
    if (token.begin == fields.front()->declarator && !depth)
      declarators.push_back({{}, {token.begin, 0}, {}});
    depth += token.nesting();
    if (depth || declarators.empty() || token.begin <= fields[declarators.size() - 1]->last)
      continue;
    bool isLast = declarators.size() == fields.size();
    if (token.is(";") && isLast && token.end == statement.code.end) {
      declarators.back().code.end = token.begin;
      return declarators;
    }
    if (token.is(";") || (token.is(",") && (isLast || (&token)[-1].text.starts_with("//"))))
      return {};
    if (token.is(","))
      splitAtComma(file, &token, declarators);
  }
  return {};
}

// The names that an item declares and uses, by their spelling.
struct Names {
  std::set<StringRef> declared, used;
  // Fields and functions, which a declaration can use only to ask about their types.
  std::set<StringRef> objects;
  bool asksAboutTypes = false;

  bool needs(const Names &earlier) const {
    auto isUsed = [&](StringRef name) { return used.count(name) > 0; };
    return llvm::any_of(earlier.declared, isUsed) ||
           (asksAboutTypes && llvm::any_of(earlier.objects, isUsed));
  }
};

class Outliner {
public:
  explicit Outliner(const Layout &layout)
      : layout(layout), file(*layout.key.definition.file),
        commentsFollow(commentsFollowFields(file, bodyOf(layout))),
        access(layout.isClass ? Access::Private : Access::Public) {}

  Outline run() {
    std::optional<std::vector<Statement>> statements = cutStatements(layout, bodyOf(layout));
    if (!statements)
      return {{}, {}, "an #if block holds one of its braces but not the other"};
    outline.items = readItems(*statements, bodyOf(layout));
    return std::move(outline);
  }

private:
  std::vector<Item> readItems(ArrayRef<Statement> statements, Range range) {
    std::vector<Item> items;
    std::vector<Names> names;
    for (const Statement &statement : statements) {
      items.push_back(readItem(statement));
      names.push_back(collectNames(statement));
      for (size_t earlier = 0; earlier + 1 < names.size(); earlier++)
        if (names.back().needs(names[earlier]))
          items.back().needs.push_back(earlier);
    }
    attachComments(file, range, commentsFollow, items);
    markGroupHeadings(layout, items);
    for (size_t index = 0; index < items.size(); index++) {
      keepBarrier(items, index);
      keepNeeds(items, index);
    }
    return items;
  }

  void constrain(cf_pin_kind kind, uint32_t first, uint32_t last, std::string reason,
                 const Item &item) {
    outline.constraints.push_back(
        {kind, first, last, std::move(reason), file.place(item.code.begin)});
  }

  Names collectNames(const Statement &statement) const {
    Names result;
    for (const Declaration *declaration : statement.declarations)
      for (const std::string &name : declaration->names)
        if (declaration->kind == Declaration::Other)
          result.declared.insert(name);
        else if (layout.dialect.cxx)
          result.objects.insert(name);
    for (const Token &token : file.tokens(statement.code)) {
      bool isInFunction = llvm::any_of(statement.declarations, [&](const Declaration *function) {
        return Range{function->body, function->last}.contains(token.begin);
      });
      if (StringRef macro = definedName(file, token); !macro.empty())
        result.declared.insert(macro);
      if (token.kind != Token::Word || isInFunction)
        continue;
      result.used.insert(token.text);
      result.asksAboutTypes |= token.isOneOf(
          {"decltype", "sizeof", "alignof", "typeof", "__typeof", "__typeof__", "noexcept"});
    }
    return result;
  }

  bool hasLabel(Range range) const {
    return llvm::any_of(file.tokens(range), [](const Token &token) {
      return token.isOneOf({"public", "protected", "private"});
    });
  }

  // Whether fields would come out differently below the directive, or under a guard repeated there.
  bool changesMeaning(const Token &directive, const Item &item) const {
    StringRef name = directiveName(file, directive);
    Range earlier = {bodyOf(layout).begin,
                     item.members.empty() ? item.code.begin : directive.begin};
    return name == "include" || name == "pragma" || name == "undef" ||
           (name == "define" && isTested(file, earlier, definedName(file, directive)));
  }

  void readDirectives(const Statement &statement, Item &item) const {
    bool hasCondition = false;
    for (const Token &token : file.tokens(statement.code))
      if (token.startsDirective) {
        hasCondition |= directiveName(file, token).starts_with("if");
        item.isBarrier |= changesMeaning(token, item);
      }
    bool declaresNoField = item.members.empty() && !statement.declarations.empty();
    bool isBlock = file.tokenAt(item.code.begin)->startsDirective;
    item.isConditional = hasCondition && hasCode(file, item.code) && !declaresNoField;
    item.isBarrier =
        (item.isBarrier && (isBlock || !declaresNoField)) || (isBlock && hasLabel(item.code));
  }

  // If the item is one #if block, and its compiled branch holds whole declarations.
  void readBranch(const Statement &statement, Item &item) {
    std::vector<IfBlock> blocks = findIfBlocks(file, item.code);
    if (blocks.empty() || !(blocks.front().whole() == item.code) || hasLabel(item.code))
      return;
    for (size_t index = 0; index < blocks.front().branchCount(); index++) {
      Range text = blocks.front().branch(index);
      auto isInside = [&](const Declaration *declaration) {
        return text.contains(declaration->first) && text.contains(declaration->last);
      };
      if (!llvm::all_of(statement.declarations, isInside))
        continue;
      if (std::optional<std::vector<Statement>> statements = cutStatements(layout, text)) {
        item.branch = {blocks.front(), index};
        item.inner = readItems(*statements, text);
      }
    }
  }

  Item readItem(const Statement &statement) {
    Item item;
    item.code = item.extent = statement.code;
    item.members = membersIn(layout, item.code);
    item.accessBefore = access;
    for (const Declaration *declaration : statement.declarations)
      if (declaration->kind == Declaration::Label)
        access = declaration->access;
    item.accessAfter = access;
    item.isLabel = statement.declarations.size() == 1 &&
                   statement.declarations.front()->kind == Declaration::Label &&
                   file.tokens(item.code).size() == 2;
    readDirectives(statement, item);
    if (item.members.size() < 2)
      return item;
    readBranch(statement, item);
    item.declarators = splitDeclarators(file, statement);
    if (!item.branch && item.declarators.size() != item.members.size()) {
      item.declarators.clear();
      constrain(CF_PIN_BLOCK, item.members.front(), item.members.back(), whyWhole(statement), item);
    }
    return item;
  }

  std::string whyWhole(const Statement &statement) const {
    ArrayRef<Token> tokens = file.tokens(statement.code);
    if (llvm::any_of(tokens, [](const Token &token) { return token.startsDirective; }))
      return "an #include, or an #if block that cannot be split, holds several fields";
    if (llvm::any_of(tokens, [](const Token &token) { return token.is("{"); }))
      return "one declaration defines a type and several fields";
    return "one macro or declaration that cannot be split declares several fields";
  }

  // The fields of a block with such a directive in it may change places, but stay in the block.
  void keepBarrier(ArrayRef<Item> items, size_t index) {
    auto hasMembers = [](const Item &item) { return !item.members.empty(); };
    auto stopAtNextField = [&](ArrayRef<Item> rest) {
      if (const Item *next = llvm::find_if(rest, hasMembers); next != rest.end())
        constrain(CF_PIN_BARRIER, next->members.front(), next->members.front(),
                  "no field can cross a directive that may change its meaning", items[index]);
    };
    if (!items[index].isBarrier)
      return;
    if (llvm::any_of(items.take_front(index + 1), hasMembers))
      stopAtNextField(items.drop_front(index));
    if (items[index].branch)
      stopAtNextField(items.drop_front(index + 1));
  }

  void keepBefore(const Item &earlier, const Item &later) {
    for (uint32_t first : earlier.members)
      for (uint32_t last : later.members)
        constrain(CF_PIN_ORDER, first, last, "a declaration uses a name from an earlier field's",
                  later);
  }

  // Items without members keep their order, so a field that needs one also follows all the fields
  // that it and those before it need.
  void keepNeeds(ArrayRef<Item> items, size_t index) {
    std::set<size_t> needed(items[index].needs.begin(), items[index].needs.end());
    for (size_t need : items[index].needs)
      for (size_t earlier = 0; earlier <= need && items[need].members.empty(); earlier++)
        if (items[earlier].members.empty())
          needed.insert(items[earlier].needs.begin(), items[earlier].needs.end());
    for (size_t need : needed)
      keepBefore(items[need], items[index]);
  }

  const Layout &layout;
  const SourceFile &file;
  bool commentsFollow;
  Access access;
  Outline outline;
};

} // namespace

Outline outlineBody(const Layout &layout) { return Outliner(layout).run(); }

} // namespace cachefrag

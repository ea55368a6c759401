// What parsing one translation unit tells about the wanted structs. It is plain data that
// outlives the syntax tree, so that each unit is parsed once however many orders are tried.
// Of these "facts", only UnitFacts::pinFacts are those of cachefrag_facts.h.
#ifndef CF_APPLY_PARSE_FACTS_H
#define CF_APPLY_PARSE_FACTS_H

#include "cachefrag_abi.h"
#include "text/source_file.h"

#include <functional>
#include <memory>
#include <set>

namespace clang {
class ASTContext;
} // namespace clang

namespace cachefrag {

class Definitions;
class Locator;
struct UnitUses; // see uses/uses.h

// The start of the name of each padding member that is added.
constexpr llvm::StringLiteral PaddingPrefix = "cachefrag_padding";

// The languages in which a piece of text is compiled.
struct Dialect {
  bool c = false, cxx = false;
  bool designators = true; // C99 or C++20
  bool cxx11 = true;       // unless it is compiled as an older C++

  void include(const Dialect &other) {
    c |= other.c;
    cxx |= other.cxx;
    designators &= other.designators;
    cxx11 &= other.cxx11;
  }
};

// A cf_pin that owns its text.
struct Constraint {
  // A pin or a doubt is about what the program does. The others are about what can be edited.
  enum Origin { Text, Pin, Doubt };

  cf_pin_kind kind;
  uint32_t first, last;
  std::string reason;
  Place place;
  Origin origin = Text;
};

enum class Access { Public, Protected, Private };

// One declaration directly inside a struct's braces. Offsets are those of tokens in its file.
struct Declaration {
  enum Kind { Field, Label, Function, Other };

  Kind kind = Other;
  unsigned first = 0, last = 0;
  unsigned declarator = NoOffset; // a field's own part of `int a, *b;`, unless a macro spells it
  unsigned body = NoOffset;       // a function's, its member initialisers included
  Access access = Access::Public;
  std::vector<std::string> names; // that it declares
};

struct Member {
  // What it is, as far as the value goes that it has when an initialiser leaves it out.
  enum OmittedValue { Number, Pointer, Enumeration, Aggregate, Object, DefaultValue, Unspellable };

  std::string name;
  std::string type; // the same in every order, though not in every language
  cf_abi_member layout{};
  unsigned offset = NoOffset; // within its declaration; none for a base
  OmittedValue omission = Unspellable;
  Access access = Access::Public;
};

// A definition that another configuration may use in place of a struct's, and that is not edited.
struct Alternative {
  Place place;
  bool isLikely; // and not just a copy of the header, or another project's
};

// A definition has several layouts if it is a template, or is compiled with different macros.
struct LayoutKey {
  Position definition; // the opening brace
  uint64_t id = 0;

  bool operator==(const LayoutKey &other) const {
    return definition == other.definition && id == other.id;
  }
  bool operator<(const LayoutKey &other) const {
    return std::tie(definition, id) < std::tie(other.definition, other.id);
  }
};

struct Layout {
  LayoutKey key;
  std::string name;     // as in the profile
  std::string spelling; // as a type, where it has one
  Place place;
  std::string obstacle; // why its text cannot be edited; then the offsets below mean nothing
  uint64_t sizeBytes = 0;
  uint32_t alignBytes = 0;
  std::vector<Member> members;
  std::vector<Constraint> constraints;

  Dialect dialect;
  unsigned keyword = NoOffset, closingBrace = 0;
  unsigned outermostClosingBrace = NoOffset; // its own, or that of the struct around it
  std::vector<Declaration> declarations;
  std::vector<Range> inactive;
  std::set<std::string> aliases; // its tag and its typedefs
  bool isClass = false, isTemplate = false, isInHeader = false, isStandardLayout = true;
  bool isAggregate = true;        // lists give values to its fields, not to a constructor
  bool isGuessed = false;         // only units with guessed commands have it
  bool mustInitialiseAll = false; // a member without a value would be read or rejected
};

// One step from an object down to a part of it.
struct Step {
  enum Kind { Field, Element, Base };

  Kind kind = Field;
  uint64_t index = 0; // where the layout is set, a field's is that of its member
  std::string name;   // a field's, unless it is anonymous
  LayoutKey layout;   // of the struct that holds the field, if it is wanted

  bool operator==(const Step &other) const {
    return std::tie(kind, index, name, layout) ==
           std::tie(other.kind, other.index, other.name, other.layout);
  }
};

struct ListElement {
  unsigned first = NoOffset, last = NoOffset; // tokens, or the macros that hold them
  unsigned designators = 0;
  std::vector<Step> path; // to what it initialises; empty if a later element overrides it

  bool operator==(const ListElement &other) const {
    return std::tie(first, last, designators, path) ==
           std::tie(other.first, other.last, other.designators, other.path);
  }
};

// An initialiser list, as one use of its text reads it.
struct List {
  // Unresolved is a list in a template, of which only the struct is known.
  enum Kind { Braces, Parentheses, Constructor, Unresolved };

  Kind kind = Braces;
  Position anchor; // the same for every use of its text: its last token, or its constructor's name
  Place place;
  Dialect dialect;
  bool isZero = false; // {0}
  std::vector<ListElement> elements;
};

// The text of an initialiser of a struct. An inactive branch in it may hold more values.
struct InitialiserSpan {
  Position definition;
  const SourceFile *file;
  Range range;
};

// What a list gives to which field. The hash does not depend on the order of any struct.
struct Value {
  uint64_t hash;
  Place place;
};

// An argument that its macro drops, and that has a list, an address, a size or an offset in it.
struct DiscardedArgument {
  Position macro; // its definition; in no file for the system's assert
  std::vector<Position> words;
};

struct FileUse {
  unsigned times = 0;
  std::vector<Range> inactive; // over all those times
};

struct UnitFacts {
  bool isParsed = false; // with no error but warnings that -Werror makes errors
  std::vector<std::string> errors;
  std::string pinFacts; // see cachefrag_facts.h; only for a unit that needs them
  std::vector<Layout> layouts;
  std::vector<List> lists;
  std::set<Position> otherLists; // in macros and templates, for types that are not wanted
  std::vector<InitialiserSpan> initialiserSpans;
  std::vector<DiscardedArgument> discardedArguments;
  std::vector<Value> values;
  std::map<const SourceFile *, FileUse> files; // but system headers
  std::shared_ptr<const UnitUses> uses;        // only where WantedStructs::readUses is set
};

using UseReader =
    std::function<std::shared_ptr<const UnitUses>(clang::ASTContext &, Locator &, Definitions &)>;

// Which structs to report on. It may take in too many.
struct WantedStructs {
  std::set<std::string> names;                      // without scopes and template arguments
  std::set<std::pair<std::string, unsigned>> lines; // with the file's own name
  UseReader readUses;                               // for changes beyond an order
};

} // namespace cachefrag

#endif

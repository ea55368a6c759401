// How a unit makes, copies and frees a struct's objects, and where it names some of their fields.
//
// In: a syntax tree, and the structs whose storage is to change. Out: plain data, as below.
//
// reader.cpp walks the tree once and hands each node to calls.h (allocations and releases),
// objects.h (all other ways in which an object begins, ends or is copied), field_uses.h, and
// wrappers.h (functions such as xmalloc). What they do not understand becomes an obstacle.
#ifndef CF_APPLY_USES_USES_H
#define CF_APPLY_USES_USES_H

#include "parse/facts.h"
#include "text/edit.h"

#include <optional>

namespace cachefrag {

// Text that can be replaced. It has no file where a macro hides one of its ends.
struct Span {
  const SourceFile *file = nullptr;
  Range range;

  Position start() const { return {file, range.begin}; }
};

// The ways to write a change. C gets functions in place of malloc and free, and a class gets
// members.
enum Form : unsigned {
  PoolByFunctions = 1 << 0,
  PoolByMembers = 1 << 1,
  SplitByFunctions = 1 << 2,
  SplitByMembers = 1 << 3,
  AlignedType = 1 << 4,
  PaddedElements = 1 << 5,
  AnySplit = SplitByFunctions | SplitByMembers,
};

struct Obstacle {
  unsigned forms;
  std::string reason;
  Place place;
  std::string field; // it counts only if the change concerns this one; or empty
  bool isInSystemHeader = false;
};

struct Callee {
  enum Linkage { Library, Local, External };

  std::string name;
  Linkage linkage = External;
  unsigned argumentCount = 0;
};

// A call that has the shape of malloc, free or memset. The callee may still do anything.
struct Call {
  enum Kind { AllocatesOne, AllocatesArray, Releases, Clears };

  Kind kind;
  Callee callee;
  Place place;
  Span whole = {};
  Text before = {}, after = {}; // the rest of `whole`, where that is the use of a longer macro
  Text pointer = {};
  Range count = {};                // without one it is 1
  std::string countText = {};      // in place of `count`, where a macro supplies a number
  bool needsCast = false;          // the pointer is const, or of another type
  bool isInUnusedFunction = false; // an inline one, for which the unit gets no code
  unsigned declaration = 0; // where the one that holds it starts, outside all functions and classes
  size_t unit = 0;          // set where units are merged
};

// A function of the program's own with the parameters of malloc, calloc or free.
struct Wrapper {
  Place place;
  std::optional<Callee> inner; // if it does nothing but pass them on, clear, and handle a failure
  bool clears = false, isLocal = false;
};

// What an untyped pointer may be, other than the address of an object.
struct Origin {
  bool isRawMemory = false;
  std::set<std::string> functions; // whose result it may be
};

struct FieldUse {
  std::string field;
  Position name;
  Position bracket; // that closes its subscript, where one element is meant
};

// `name(a, b)` in a constructor, and what makes `a, b` the same value in a braced list.
struct MemberValue {
  Span whole;
  Range arguments;
  std::string before, after;
  bool hasTemporary = false; // whose end may matter, as that of a lock does
};

struct Constructor {
  Place place;
  std::map<std::string, MemberValue> values; // by field
};

struct NamedField {
  uint64_t elementBytes = 0, elementAlignBytes = 0; // of an array
  bool hasDefault = false;
  bool needsValue = false;   // from every constructor
  bool hasTemporary = false; // in its default value, as in MemberValue
  bool mayBeBuffer = false;  // an array or a struct, which no destructor ends
  std::string omittedValue;  // what to write in a braced list for it; empty if nothing will do
};

// `{0}`, as the value of an array field.
struct ZeroList {
  std::string field;
  Span span;
};

// A function that uses the struct.
struct Scope {
  Span span;
  std::set<std::string> variables; // that lead to an object
};

using Parameter = std::pair<std::string, unsigned>; // a function's name, and an index

struct Uses {
  std::vector<Obstacle> obstacles;
  std::vector<Call> calls;
  std::vector<Constructor> constructors;
  std::map<std::string, NamedField> fields;
  std::vector<FieldUse> fieldUses;
  std::set<Position> namesakes; // words that are spelt like those fields, and mean another thing
  std::set<Position> otherMentions; // those that are no use and need no edit, such as declarations
  std::set<Position> staticArrays;  // the last bracket of each one's definition
  // By their words: fields that a template names where a type without them causes no error.
  std::map<Position, std::string> probes;
  std::map<Position, ZeroList> zeroLists; // by their start
  std::vector<Scope> scopes;
  std::set<std::string> handles; // types, fields, globals and functions that lead to an object
  std::set<std::string> bases;
  std::set<Parameter> typedParameters;         // of definitions, that point to the struct
  std::map<Parameter, Place> untypedArguments; // pointers to it, in calls without a prototype
  std::map<std::string, Place> keptAddresses;  // by field: its address may outlive the expression
  std::vector<std::pair<Place, Origin>> conversions; // of untyped pointers, to pointers to it
  std::optional<Place> sorting;
  std::optional<Place> plainLocal; // a local object that holds one, and needs no destructor
  std::optional<Place> unfollowedAllocation; // by a call that has no Callee
  // Other members use the named fields while they are built or destroyed, or may do so.
  bool needsFieldsFirst = false;
  unsigned newCount = 0; // expressions that allocate one object
  bool isConstructed = false, isDeleted = false, isGlobal = true;
  bool isHidden = false; // its visibility, so each shared library has its own static variables
};

// A macro's argument that it also makes a string of.
struct Quotation {
  Span call;
  std::string text;
};

struct UnitUses {
  std::map<LayoutKey, Uses> structs;
  std::map<std::string, Wrapper> wrappers;
  std::map<std::string, Origin> results; // by function
  // From which offset of the main file on each wrapper, and posix_memalign, can be called.
  std::map<std::string, unsigned> declaredAt;
  // One text may allocate or free several types, in a file that is included under different macros.
  std::map<Position, std::set<std::string>> typesByCall;
  std::vector<Quotation> quotations;
  // Those that no other file of a program may define too. In C++, a space and the type follow.
  std::set<std::string> definedFunctions;
  bool isCxx = false, hasAlignedAlloc = false;
};

// The structs to report on, by their simple names, each with the fields whose uses matter.
using UseRequest = std::map<std::string, std::set<std::string>>;

// For WantedStructs::readUses.
UseReader makeUseReader(UseRequest request);

} // namespace cachefrag

#endif

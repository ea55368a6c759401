#include "storage/members.h"

#include "parse/definitions.h"
#include "storage/allocators.h"
#include "storage/functions.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace cachefrag {
namespace {

// Objects that another module's copy of the pool gave out do no harm on this one's list. Where
// GCC inlines only one of the operators, it warns that they do not match.
constexpr const char *PoolMembers = R"(
public:
  // The objects are allocated side by side. Those of a larger derived class are not.
  [[gnu::noinline]] static void *operator new(std::size_t $bytes) {
    return $bytes == sizeof($class) ? $pool().take() : ::operator new($bytes);
  }
  [[gnu::noinline]] static void operator delete(void *$object, std::size_t $bytes) {
    if ($object && $bytes == sizeof($class))
      $pool().give($object);
    else
      ::operator delete($object);
  }

private:
  struct $Pool {
    std::unique_lock<std::mutex> lock() {
      return CACHEFRAG_NEEDS_LOCK ? std::unique_lock<std::mutex>(mutex)
        : std::unique_lock<std::mutex>();
    }
    void *take() {
      std::unique_lock<std::mutex> guard = lock();
      if (unsorted > $maxunsorted && unsorted > all_slots / 16 && scattered > unsorted / 8)
        sort_spares();
      if (spare) {
        unsorted -= unsorted ? 1 : 0;
        scattered = scattered < unsorted ? scattered : unsorted;
        return pop_spare();
      }
      if (unused == limit) {
        std::size_t new_slots = all_slots * sizeof($class) < 32 * 1024 * 1024 ? all_slots + 64
          : all_slots / 64 * 8 + 8;
        guard = std::unique_lock<std::mutex>(); // since a new_handler may delete an object
        void *new_block = ::operator new(sizeof($Block) + $line +
          new_slots * sizeof($class) + new_slots / 8);
        guard = lock();
        if (unused == limit)
          add_block(new_block, new_slots);
        else
          ::operator delete(new_block);
      }
      unused += sizeof($class);
      return unused - sizeof($class);
    }
    void add_block(void *new_block, std::size_t new_slots) {
      unused = static_cast<char *>(new_block) + sizeof($Block);
      unused += $line - reinterpret_cast<std::size_t>(unused) % $line;
      limit = unused + new_slots * sizeof($class);
      blocks = ::new (new_block) $Block{blocks, unused,
        reinterpret_cast<unsigned char *>(limit), new_slots};
      all_slots += new_slots;
    }
    void give(void *$object) {
      std::unique_lock<std::mutex> guard = lock();
      if (reinterpret_cast<std::size_t>($object) / $near !=
        reinterpret_cast<std::size_t>(spare) / $near)
        scattered++;
      push_spare($object);
      unsorted++;
    }
    void push_spare(void *$object) {
      std::memcpy($object, &spare, sizeof spare);
      spare = $object;
    }
    void *pop_spare() {
      void *$object = spare;
      std::memcpy(&spare, $object, sizeof spare);
      return $object;
    }
    // Moves the first spare object to its block's marks, unless another module's pool made it.
    bool mark_spare() {
      for ($Block *one_block = blocks; one_block; one_block = one_block->older) {
        std::size_t slot_index = (reinterpret_cast<std::size_t>(spare) -
          reinterpret_cast<std::size_t>(one_block->objects)) / sizeof($class);
        if (slot_index < one_block->slot_count) {
          one_block->spare_marks[slot_index / 8] |= static_cast<unsigned char>(1 << slot_index % 8);
          pop_spare();
          return true;
        }
      }
      return false;
    }
    // Chains the unsorted objects by address, so that the next batch does not lie scattered.
    void sort_spares() {
      for ($Block *one_block = blocks; one_block; one_block = one_block->older)
        std::memset(one_block->spare_marks, 0, one_block->slot_count / 8);
      while (unsorted && mark_spare())
        unsorted--;
      unsorted = 0;
      for ($Block *one_block = blocks; one_block; one_block = one_block->older)
        for (std::size_t slot_index = one_block->slot_count; slot_index-- > 0;)
          if (one_block->spare_marks[slot_index / 8] >> slot_index % 8 & 1)
            push_spare(one_block->objects + slot_index * sizeof($class));
    }
    struct $Block {
      $Block *older;
      char *objects;
      unsigned char *spare_marks; // a bit for each slot, so that sorting needs no new memory
      std::size_t slot_count; // a multiple of 8
    } *blocks = nullptr;
    std::mutex mutex;
    std::size_t all_slots = 0;
    void *spare = nullptr; // freed objects, chained through their first bytes
    std::size_t unsorted = 0; // how many of them, from the first on, were never sorted
    std::size_t scattered = 0; // of those, about how many lie far from the next
    char *unused = nullptr, *limit = nullptr;
  };
  static $Pool &$pool() {
    static $Pool instance;
    return instance;
  }
)";

// A friend needs no access label, and is found from any namespace by its argument. Under other
// macros, fields may follow the pointer.
constexpr const char *ClearFunction = R"(
  // In place of memset, so that each object keeps its cold part.
  friend $class *$clear($class *objects, std::size_t count) {
    for ($class *object = objects; object != objects + count; object++) {
      char *start = reinterpret_cast<char *>(object);
      std::size_t kept = static_cast<std::size_t>(
        reinterpret_cast<const char *>(&object->$pointer) - start);
      std::size_t rest = kept + sizeof object->$pointer;
      std::memset(start, 0, kept);
      std::memset(start + rest, 0, sizeof *object - rest);
      std::memset(static_cast<void *>(object->$pointer.part), 0, sizeof($Cold));
    }
    return objects;
  }
)";

// A unique_ptr may be null by the time that the cold fields' destructors run.
constexpr const char *ColdOwner = R"(
struct $Owner {
  explicit $Owner($Cold *$owned) : part($owned) {}
  $Owner(const $Owner &) = delete;
  ~$Owner() { delete part; }
  $Cold *const part;
};
)";

constexpr const char *Accessor = "$Cold &$cold() { return *$pointer.part; }";
constexpr const char *ConstAccessor = "const $Cold &$cold() const { return *$pointer.part; }";

// Of the first such declaration that starts a line.
std::optional<StringRef> findIndentation(const Layout &layout, Declaration::Kind kind) {
  const SourceFile &file = *layout.key.definition.file;
  for (const Declaration &declaration : layout.declarations)
    if (declaration.kind == kind && file.startsLine(declaration.first))
      return file.indentation(declaration.first);
  return std::nullopt;
}

std::string fieldIndentation(const Layout &layout) {
  const SourceFile &file = *layout.key.definition.file;
  std::optional<StringRef> own = findIndentation(layout, Declaration::Field);
  return own ? own->str()
             : file.indentation(layout.key.definition.offset).str() + indentationStep(file);
}

// Types are named like the class itself, with or without a capital.
std::string nameType(const Survey &survey, const char *capitalised, const char *plain) {
  char initial = simpleName(survey.layout.name).front();
  return unusedName(llvm::toUpper(initial) == initial ? capitalised : plain,
                    filesWithFields(survey));
}

std::string poolCode(const Survey &survey, Rewrite &rewrite) {
  const Layout &layout = survey.layout;
  // A parameter that hides a member draws a warning.
  auto local = [&](const std::string &name) {
    return llvm::any_of(layout.declarations,
                        [&](const Declaration &one) { return llvm::is_contained(one.names, name); })
               ? "the_" + name
               : name;
  };
  rewrite.pool = Rewrite::InPlaceOfNew;
  rewrite.bases = survey.uses.bases;
  rewrite.additions.include(layout.key.definition, {"<cstring>", "<new>"});
  rewrite.additions.includeLock(layout.key.definition, "<mutex>");
  Words words = {{"class", ""},
                 {"Pool", nameType(survey, "ObjectPool", "pool_state")},
                 {"Block", nameType(survey, "PoolBlock", "pool_block")},
                 {"pool", unusedName("object_pool", &survey.home())},
                 {"line", std::to_string(survey.lineBytes)},
                 {"maxunsorted", std::to_string(MaxUnsortedObjects)},
                 {"near", std::to_string(NearbyBytes)},
                 {"bytes", local("bytes")},
                 {"object", local("object")}};
  // A field, or one of the pool's variables, may hide the name. `sizeof` would then measure that.
  std::string name = simpleName(layout.name);
  bool isHidden =
      !findWord(fillIn(PoolMembers, words), name).empty() ||
      llvm::any_of(layout.members, [&](const Member &member) { return member.name == name; });
  words["class"] = isHidden ? (layout.isClass ? "class " : "struct ") + name : name;
  return fillIn(PoolMembers, words);
}

// The code starts with a label, which is left out where it would change nothing.
void appendToBody(const Survey &survey, StringRef code, Rewrite &rewrite) {
  const Layout &layout = survey.layout;
  const SourceFile &file = survey.home();
  StringRef outer = file.indentation(layout.key.definition.offset);
  std::optional<StringRef> ownLabel = findIndentation(layout, Declaration::Label);
  std::string step = indentationStep(file);
  std::string newline = file.newline(layout.closingBrace).str();
  bool hasLabels = llvm::any_of(layout.declarations, [](const Declaration &declaration) {
    return declaration.kind == Declaration::Label;
  });
  StringRef access = layout.isClass ? "private:" : "public:";
  access = hasLabels ? "" : access;
  bool startsLine = file.startsLine(layout.closingBrace);
  std::string text = newline;
  for (const std::string &styled : restyle(code, file)) {
    StringRef line = styled;
    if (line.consume_front(step))
      text += fieldIndentation(layout) + line.str() + newline;
    else if (line.empty())
      text += newline;
    else if (access != line)
      text += ownLabel.value_or(outer).str() + line.str() + newline;
    for (StringRef label : {"public:", "protected:", "private:"})
      access = styled == label ? label : access;
  }
  const Token *brace = file.tokenAt(layout.closingBrace);
  // A new order writes the space before the brace itself.
  bool isReordered =
      survey.target.suggestion || survey.isAlsoTo(Change::Order) || survey.isAlsoTo(Change::Align);
  unsigned begin = isReordered ? brace->begin : brace[-1].end;
  begin = startsLine ? file.lineStart(brace->begin) : begin;
  rewrite.edits.push_back(replace(file, {begin, brace->end}, text + outer + brace->text));
}

std::string namePointer(const Survey &survey) {
  bool hasPrefix = llvm::any_of(survey.layout.members, [](const Member &member) {
    return StringRef(member.name).starts_with("m_");
  });
  return unusedName(hasPrefix ? "m_cold" : "cold_", filesWithFields(survey));
}

// `a(1), b(2)` becomes `cold_(new Cold{1, 2})`. The order has made them neighbours, so the commas
// between them stay.
bool rewriteConstructor(const Survey &survey, const Constructor &constructor,
                        ArrayRef<std::string> fields, const std::string &opening,
                        Rewrite &rewrite) {
  auto isGiven = [&](const std::string &field) { return constructor.values.count(field) > 0; };
  if (llvm::none_of(fields, isGiven))
    return true;
  if (llvm::any_of(fields, [&](const std::string &one) { return !survey.uses.fields.count(one); }))
    return survey.refuse("a constructor would have to name an anonymous member", constructor.place);
  // In one list, it would last until all the values are made.
  for (const std::string &field : fields.drop_back())
    if (isGiven(field) ? constructor.values.at(field).hasTemporary
                       : survey.uses.fields.at(field).hasTemporary)
      return survey.refuse("a temporary in the value of " + field + " would live longer",
                           constructor.place);
  while (!isGiven(fields.back()) && survey.uses.fields.at(fields.back()).hasDefault)
    fields = fields.drop_back();
  std::vector<Edit> edits;
  std::vector<std::string> omitted;
  for (const std::string &field : fields) {
    if (!isGiven(field)) {
      if (omitted.emplace_back(survey.uses.fields.at(field).omittedValue).empty())
        return survey.refuse("a constructor would have to repeat the default value of " + field,
                             constructor.place);
      continue;
    }
    const MemberValue &value = constructor.values.at(field);
    if (!survey.canEdit(value.whole.start()))
      return false;
    omitted.push_back(value.before);
    Edit edit =
        replace(*value.whole.file, value.whole.range,
                (edits.empty() ? opening : "") + llvm::join(std::exchange(omitted, {}), ", "));
    edit.text.copy(value.arguments);
    edit.text.write(value.after);
    edits.push_back(std::move(edit));
  }
  for (const std::string &value : omitted)
    edits.back().text.write(", " + value);
  edits.back().text.write("})");
  llvm::append_range(rewrite.edits, edits);
  rewrite.useCount += edits.size();
  return true;
}

std::string rewriteClearing(const Survey &survey, Words words, Rewrite &rewrite) {
  words["class"] = simpleName(survey.layout.name);
  words["clear"] = unusedName(words["class"] + "_clear", builtFiles(survey.project));
  for (const Call &call : survey.uses.calls)
    if (call.kind == Call::Clears)
      rewriteCall(call, words["clear"], survey.layout.spelling, /*takesCount=*/true, rewrite);
  rewrite.additions.include(survey.layout.key.definition, {"<cstddef>", "<cstring>"});
  return fillIn(ClearFunction, words);
}

} // namespace

Nest startNest(const Survey &survey) {
  return {survey.target.change.members,
          {},
          {},
          fieldIndentation(survey.layout),
          indentationStep(survey.home())};
}

void writePoolMembers(const Survey &survey, Rewrite &rewrite) {
  appendToBody(survey, poolCode(survey, rewrite), rewrite);
}

std::string writeColdMembers(const Survey &survey, bool withPool, Rewrite &rewrite) {
  const Layout &layout = survey.layout;
  std::vector<std::string> fields;
  std::set<Access> accesses;
  for (const cf_placement &placement :
       ArrayRef(survey.target.suggestion->placements, layout.members.size()))
    if (survey.target.change.members.count(placement.member)) {
      fields.push_back(layout.members[placement.member].name);
      accesses.insert(layout.members[placement.member].access);
    }
  constexpr const char *Labels[] = {"public", "protected", "private"};
  Words words = {{"access", Labels[static_cast<int>(*accesses.begin())]},
                 {"Cold", nameType(survey, "Cold", "cold_part")},
                 {"Owner", nameType(survey, "ColdOwner", "cold_owner")},
                 {"owned", unusedName("owned_part", builtFiles(survey.project))},
                 {"cold", unusedName("cold", filesWithFields(survey))},
                 {"pointer", namePointer(survey)}};
  std::set<Position> done;
  for (const Constructor &constructor : survey.uses.constructors)
    if (done.insert(constructor.values.begin()->second.whole.start()).second &&
        !rewriteConstructor(survey, constructor, fields, fillIn("$pointer(new $Cold{", words),
                            rewrite))
      return "";
  rewrite.hasColdBuffer = llvm::any_of(fields, [&](const std::string &field) {
    return !survey.uses.fields.count(field) || survey.uses.fields.at(field).mayBeBuffer;
  });
  rewrite.nest = startNest(survey);
  rewrite.nest->linesBefore = {"// Rarely used, and kept apart so that the objects are small.",
                               fillIn("struct $Cold {", words)};
  bool needsValues = llvm::any_of(fields, [&](const std::string &field) {
    return survey.uses.fields.count(field) && survey.uses.fields.at(field).needsValue;
  });
  rewrite.nest->linesAfter = {"};"};
  llvm::append_range(rewrite.nest->linesAfter, restyle(fillIn(ColdOwner, words), survey.home()));
  rewrite.nest->linesAfter.push_back(
      fillIn(needsValues ? "$Owner $pointer;" : "$Owner $pointer{new $Cold()};", words));
  // The accessors need the widest access that any of the fields had.
  std::string lastCode = accesses.size() > 1 ? fillIn("\n$access:\n", words) : "";
  for (const char *accessor : {Accessor, ConstAccessor})
    if (accesses.size() > 1)
      lastCode += "  " + fillIn(accessor, words) + "\n";
    else
      rewrite.nest->linesAfter.push_back(fillIn(accessor, words));
  if (survey.hasCall({Call::Clears}))
    lastCode += rewriteClearing(survey, words, rewrite);
  if (withPool)
    lastCode += poolCode(survey, rewrite);
  if (!lastCode.empty())
    appendToBody(survey, lastCode, rewrite);
  return fillIn("$cold().", words);
}

std::vector<const SourceFile *> filesWithFields(const Survey &survey) {
  std::vector<const SourceFile *> files = {&survey.home()};
  for (const FieldUse &use : survey.uses.fieldUses)
    if (!llvm::is_contained(files, use.name.file))
      files.push_back(use.name.file);
  return files;
}

} // namespace cachefrag

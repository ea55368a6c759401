#include "storage/functions.h"

#include "fields/statements.h"
#include "parse/definitions.h"
#include "storage/allocators.h"
#include "storage/linking.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

namespace cachefrag {
namespace {

// The code is valid C89 and C++. Where it gets no memory or is asked for none, it calls what the
// program called, so that those cases are handled as before.

constexpr const char *PoolState = R"(
/* Keeps the objects of $type side by side, in blocks that double in size. */
static struct $blocktag {
  struct $blocktag *older;
  $type *objects;
  size_t used, count;
} *$pool;
static pthread_mutex_t $lock = PTHREAD_MUTEX_INITIALIZER;
)";

constexpr const char *PoolSpares =
    R"(static void *$spare; /* freed objects, chained through their first bytes */
static size_t $unsorted; /* how many of them, from the first on, were never sorted */
static size_t $scattered; /* of those, about how many lie far from the next */

/* A bit for each slot follows the objects, so that sorting needs no new memory. */
static unsigned char *$marks(const struct $blocktag *$block) {
  return (unsigned char *)$block->objects + $block->count * $size;
}

/* Chains the unsorted objects by address, so that the next batch does not lie scattered. */
static void $sort(void) {
  struct $blocktag *$block;
  size_t slot_index;
  for ($block = $pool; $block; $block = $block->older)
    memset($marks($block), 0, $block->count / 8);
  for (; $unsorted; $unsorted--) {
    $type *$object = ($type *)$spare;
    memcpy(&$spare, $raw$object, sizeof $spare);
    $block = $pool;
    while ((size_t)$object - (size_t)$block->objects >= $block->count * sizeof *$object)
      $block = $block->older;
    slot_index = (size_t)($object - $block->objects);
    $marks($block)[slot_index / 8] |= (unsigned char)(1 << slot_index % 8);
  }
  for ($block = $pool; $block; $block = $block->older)
    for (slot_index = $block->used; slot_index-- > 0;)
      if ($marks($block)[slot_index / 8] >> slot_index % 8 & 1) {
        memcpy($raw&$block->objects[slot_index], &$spare, sizeof $spare);
        $spare = &$block->objects[slot_index];
      }
}
)";

constexpr const char *PoolGrow = R"(
static int $grow(void) {
  size_t count = $pool ? 2 * $pool->count : 64;
  struct $blocktag *$block =
    (struct $blocktag *)malloc(sizeof *$block + $line + count * $size$markroom);
  if (!$block)
    return 0;
  $block->older = $pool;
  $block->objects = ($type *)(((size_t)($block + 1) / $line + 1) * $line);
  $block->used = 0;
  $block->count = count;
  $pool = $block;
  return 1;
}

static $type *$take(void) {
  $type *$object = NULL;
  int locks = CACHEFRAG_NEEDS_LOCK;
  if (locks)
    pthread_mutex_lock(&$lock);
  )";

constexpr const char *TakeSpare = R"(if ($spare) {
    if ($unsorted > $maxunsorted && $unsorted > $pool->count / 8 &&
      $scattered > $unsorted / 8)
      $sort();
    if ($unsorted)
      $unsorted--;
    if ($scattered > $unsorted)
      $scattered = $unsorted;
    $object = ($type *)$spare;
    memcpy(&$spare, $raw$object, sizeof $spare);
  } else )";

constexpr const char *TakeFresh = R"(if (($pool && $pool->used < $pool->count) || $grow()) {
    $object = &$pool->objects[$pool->used++];
)";

constexpr const char *TakeColdPart =
    R"(    $object->$pointer = ($cold *)($pool->objects + $pool->count) + $pool->used - 1;
)";

constexpr const char *TakeEnd = R"(  }
  if (locks)
    pthread_mutex_unlock(&$lock);
  return $object;
}
)";

constexpr const char *AllocateOne = R"(
  $type *$object = $take();
  return $object ? $taken : $fallback;
)";

constexpr const char *AllocateOneSplit = R"(
  $type *$object = $take();
  if ($object)
    return $taken;
  $object = $fallback;
  if ($object)
    $object->$pointer = ($cold *)($object + 1);
  return $object;
)";

constexpr const char *Release = R"(
  struct $blocktag *$block;
  int locks = CACHEFRAG_NEEDS_LOCK;
  if (locks)
    pthread_mutex_lock(&$lock);
  for ($block = $pool; $block; $block = $block->older)
    if ((size_t)$object - (size_t)$block->objects < $block->count * sizeof *$object) {
      memcpy($raw$object, &$spare, sizeof $spare);
      if ((size_t)$object / $near != (size_t)$spare / $near)
        $scattered++;
      $spare = $object;
      $unsorted++;
      break;
    }
  if (locks)
    pthread_mutex_unlock(&$lock);
  if (!$block)
    $free;
)";

constexpr const char *AllocateArraySplit = R"(
  $type *objects = $fallback;
  size_t i;
  for (i = 0; objects && i < count; i++)
    objects[i].$pointer = ($cold *)(objects + count) + i;
  return objects;
)";

constexpr const char *Clear = R"(
  size_t i;
  for (i = 0; i < count; i++) {
    $cold *kept = objects[i].$pointer;
    memset($raw&objects[i], 0, sizeof objects[i]);
    objects[i].$pointer = ($cold *)memset($kept, 0, sizeof *kept);
  }
  return objects;
)";

constexpr const char *AlignByPosix = R"(
  void *$block;
  if (!count || count > (size_t)-1 / $size ||
    posix_memalign(&$block, $alignment, count * $size) != 0)
    return $fallback;
  return ($type *)$taken;
)";

constexpr const char *AlignByC11 = R"(
  size_t size = (count * $size + $alignment - 1) / $alignment * $alignment;
  void *$block = count && count < (size_t)-1 / 2 / $size ? aligned_alloc($alignment, size) : NULL;
  return $block ? ($type *)$taken : $fallback;
)";

struct Function {
  std::string comment, head, body;
  bool isCalled; // by the program itself, and not only by the other new functions
};

// The functions for one group of calls, which all stand in one file.
class FunctionWriter {
public:
  FunctionWriter(const Survey &survey, const FunctionRequest &request, Rewrite &rewrite,
                 std::vector<Call> calls)
      : survey(survey), project(survey.project), request(request), rewrite(rewrite),
        calls(std::move(calls)), files(builtFiles(project)), stem(survey.nameStem()) {}

  bool write() {
    if (!findPlace())
      return false;
    chooseWords();
    for (const Call &call : calls) {
      std::string name = functionFor(call);
      if (name.empty())
        return false;
      rewriteCall(call, name, words["type"], request.alignBytes > 0, rewrite);
    }
    addDefinitions();
    return isStatic || addPrototypes();
  }

private:
  bool isSplit() const { return !request.coldPointer.empty(); }
  bool has(Call::Kind kind) const {
    return llvm::any_of(calls, [&](const Call &call) { return call.kind == kind; });
  }
  bool hasPool() const { return !request.alignBytes && has(Call::AllocatesOne); }
  const UnitUses &unitUses() const { return *project.facts.at(unit).uses; }

  const SourceFile *editableMainFile(size_t index) const {
    const SourceFile *file = project.files.load(project.units[index].mainFile);
    return file && project.whyUneditable(*file).empty() ? file : nullptr;
  }

  bool seesAllAllocators(size_t index) const {
    return llvm::all_of(calls, [&](const Call &call) {
      return call.kind == Call::Releases || call.callee.linkage == Callee::Library ||
             project.facts.at(index).uses->declaredAt.count(call.callee.name);
    });
  }

  // At best a file that all programs link, and that does more than include the call. Then the one
  // that is named like the struct's header, and else one that allocates.
  const Call &chooseHomeCall(const Linking &linking) const {
    std::map<size_t, bool> isAlwaysLinked;
    for (const Call &call : linking.callsByUnit())
      if (!isAlwaysLinked.count(call.unit))
        isAlwaysLinked[call.unit] = linking.findFileLinkedWithout(call.unit).empty();
    auto rank = [&](const Call &call) {
      StringRef main = project.units[call.unit].mainFile;
      return std::tuple(project.isProfiled(call.unit), seesAllAllocators(call.unit),
                        isAlwaysLinked.at(call.unit), editableMainFile(call.unit) != nullptr,
                        !call.isInUnusedFunction, !linking.definesMain(call.unit),
                        llvm::sys::path::stem(main) == llvm::sys::path::stem(survey.home().path),
                        main == call.whole.file->path, call.kind != Call::Releases);
    };
    ArrayRef<Call> all = linking.callsByUnit();
    return *std::max_element(all.begin(), all.end(), [&](const Call &left, const Call &right) {
      return rank(left) < rank(right);
    });
  }

  bool findPlace() {
    Linking linking(survey, calls);
    const Call &chosen = chooseHomeCall(linking);
    unit = chosen.unit;
    const SourceFile *file = editableMainFile(unit);
    if (!file)
      return survey.refuse("no file that can be edited could hold the new functions", chosen.place);
    Range users = {static_cast<unsigned>(file->text.size()), 0};
    for (const Call &call : calls)
      if (call.whole.file == file)
        users = {std::min(users.begin, call.declaration),
                 std::max(users.end, call.whole.range.end)};
    isStatic = llvm::all_of(calls, [&](const Call &call) { return call.whole.file == file; });
    if (!isStatic && !survey.uses.isGlobal)
      return survey.refuse("several files allocate or free it, and it is not declared globally",
                           survey.layout.place);
    if (!isStatic && !(survey.hasAllLayoutsIn(*file) && survey.canShareFunctions()))
      return false;
    if (std::string other = linking.findFileLinkedWithout(unit); !other.empty())
      return survey.refuse("several programs allocate or free it, and share no file that does: " +
                           displayPath(other) + " seems to be linked without " +
                           displayPath(file->path));
    if (hasPool() && linking.mayBeLinkedTwice(*file))
      return survey.refuse("the file that would hold the pool is compiled more than once",
                           chosen.place);
    place = findPlaceBefore(*file, {users.begin, isStatic ? users.end : NoOffset},
                            file == &survey.home() ? survey.layout.closingBrace : NoOffset);
    return true;
  }

  std::string newName(const std::string &ending) const {
    return unusedName(stem + "_" + ending, files);
  }

  void chooseWords() {
    const Layout &layout = survey.layout;
    std::string cold = "struct " + (unitUses().isCxx ? layout.name + "::" : "") + request.coldTag;
    auto local = [&](const std::string &name) {
      return layout.aliases.count(name) ? "one_" + name : name;
    };
    // GCC warns where the bytes of a class are set through a pointer of its type.
    std::string raw = unitUses().isCxx ? "(void *)" : "";
    words = {{"type", layout.spelling},
             {"cold", cold},
             {"pointer", request.coldPointer},
             {"raw", raw},
             {"kept", raw + "kept"},
             {"size", isSplit() ? "(sizeof(" + layout.spelling + ") + sizeof(" + cold + "))"
                                : "sizeof(" + layout.spelling + ")"},
             {"line", std::to_string(survey.lineBytes)},
             {"alignment", std::to_string(request.alignBytes)},
             {"object", local("object")},
             {"block", local("block")},
             {"pool", newName("pool")},
             {"blocktag", newName("pool_block")},
             {"spare", newName("pool_spare")},
             {"unsorted", newName("pool_unsorted")},
             {"scattered", newName("pool_scattered")},
             {"sort", newName("pool_sort")},
             {"marks", newName("pool_marks")},
             {"markroom", has(Call::Releases) ? " + count / 8" : ""},
             {"maxunsorted", std::to_string(MaxUnsortedObjects)},
             {"near", std::to_string(NearbyBytes)},
             {"lock", newName("pool_lock")},
             {"grow", newName("pool_grow")},
             {"take", newName("pool_take")}};
  }

  // Old C would take an undeclared function for one that returns an int.
  bool isDeclared(const std::string &function) const {
    auto found = unitUses().declaredAt.find(function);
    return found != unitUses().declaredAt.end() && found->second < place.offset;
  }

  bool canCall(const Callee &callee, Allocator::Role role) const {
    return (callee.linkage == Callee::Library || isDeclared(callee.name)) &&
           findAllocator(project, unit, callee).role == role;
  }

  const std::string &define(const std::string &ending, const char *comment, StringRef head,
                            const char *body, bool isCalled = true) {
    auto [known, isNew] = indices.try_emplace(ending, functions.size());
    if (isNew) {
      words["name"] = names[ending] = newName(ending);
      functions.push_back({comment, fillIn(head, words), fillIn(body, words), false});
    }
    functions[known->second].isCalled |= isCalled;
    return names[ending];
  }

  const std::string &defineClear(bool isCalled) {
    return define("clear", "Zeroes the objects, and lets each keep its cold part.",
                  "$type *$name($type *objects, size_t count)", Clear, isCalled);
  }

  // A static wrapper stays in use.
  const std::string &defineRelease() {
    auto wrapped = llvm::find_if(calls, [&](const Call &call) {
      return call.callee.linkage == Callee::Local && canCall(call.callee, Allocator::Releases);
    });
    words["free"] = wrapped != calls.end()
                        ? wrapped->callee.name + "((char *)" + words["object"] + ")"
                        : "free(" + words["object"] + ")";
    return define("pool_free", "Also takes an object or an array that is not the pool's.",
                  "void $name($type *$object)", Release);
  }

  // Where the program allocates in several ways, each keeps its own.
  std::string verbFor(const Call &call) const {
    bool isOnlyWay = llvm::none_of(request.calls, [&](const Call &other) {
      bool isAlike = request.alignBytes || other.kind == call.kind;
      return isAlike && other.callee.name != call.callee.name;
    });
    return isOnlyWay ? "alloc" : call.callee.name;
  }

  void chooseFallback(const Call &call) {
    bool isCounted = request.alignBytes || call.kind == Call::AllocatesArray;
    StringRef size = words["size"];
    std::string bare = (isSplit() ? size.drop_front().drop_back() : size).str();
    std::string arguments = isCounted ? "count * " + size.str() : bare;
    if (call.callee.argumentCount == 2)
      arguments = (isCounted ? "count, " : "1, ") + bare;
    bool needsCast = unitUses().isCxx || call.callee.linkage != Callee::Library;
    words["fallback"] =
        (needsCast ? "(" + words["type"] + " *)" : "") + call.callee.name + "(" + arguments + ")";
  }

  std::string defineAligned(const Call &call, bool clears) {
    bool hasPosix = isDeclared("posix_memalign");
    if (!hasPosix && !unitUses().hasAlignedAlloc) {
      survey.refuse("neither aligned_alloc nor posix_memalign is declared", call.place);
      return "";
    }
    words["taken"] = fillIn(clears ? "memset($block, 0, count * $size)" : "$block", words);
    return define(verbFor(call) + "_aligned",
                  "So that no object straddles a cache line needlessly.",
                  "$type *$name(size_t count)", hasPosix ? AlignByPosix : AlignByC11);
  }

  // Nothing after a refusal.
  std::string functionFor(const Call &call) {
    if (call.kind == Call::Clears)
      return defineClear(/*isCalled=*/true);
    if (call.kind == Call::Releases)
      return defineRelease();
    if (!canCall(call.callee, Allocator::Allocates)) {
      survey.refuse(call.callee.name + " cannot be called from where the new functions go, " +
                        place.place().describe(),
                    call.place);
      return "";
    }
    bool clears = findAllocator(project, call.unit, call.callee).clears;
    chooseFallback(call);
    if (request.alignBytes)
      return defineAligned(call, clears);
    if (call.kind == Call::AllocatesArray)
      return define(verbFor(call) + "_array", "The cold parts follow the array, in the same block.",
                    "$type *$name(size_t count)", AllocateArraySplit);
    std::string taken = "$object";
    if (clears)
      taken = isSplit() ? defineClear(/*isCalled=*/false) + "($object, 1)"
                        : "($type *)memset($raw$object, 0, sizeof *$object)";
    words["taken"] = fillIn(taken, words);
    return define("pool_" + verbFor(call), "", "$type *$name(void)",
                  isSplit() ? AllocateOneSplit : AllocateOne);
  }

  std::string poolCode() const {
    bool reuses = has(Call::Releases);
    return fillIn(std::string(PoolState) + (reuses ? PoolSpares : "") + PoolGrow +
                      (reuses ? TakeSpare : "") + TakeFresh + (isSplit() ? TakeColdPart : "") +
                      TakeEnd,
                  words);
  }

  void addDefinitions() {
    std::string code = hasPool() ? poolCode() : "";
    for (const Function &function : functions)
      code += (function.comment.empty() ? "\n" : "\n/* " + function.comment + " */\n") +
              (isStatic || !function.isCalled ? "static " : "") + function.head + " {" +
              function.body + "}\n";
    rewrite.additions.addCode(place, restyle(code, *place.file));
    if (!isDeclared("malloc"))
      rewrite.additions.include(place, {"<stdlib.h>"});
    if (hasPool())
      rewrite.additions.includeLock(place, "<pthread.h>");
    if (StringRef(code).contains("memset(") || StringRef(code).contains("memcpy("))
      rewrite.additions.include(place, {"<string.h>"});
  }

  bool addPrototypes() {
    const Layout &layout = survey.layout;
    const Token *end = endOfDefinition(layout);
    if (!end)
      return survey.refuse("a macro ends its declaration", layout.place);
    std::vector<std::string> lines;
    for (const Function &function : functions)
      if (function.isCalled)
        lines.push_back(function.head + ";");
    if (layout.dialect.c && layout.dialect.cxx) {
      lines.insert(lines.begin(), {"#ifdef __cplusplus", "extern \"C\" {", "#endif"});
      lines.insert(lines.end(), {"#ifdef __cplusplus", "}", "#endif"});
    }
    if (hasPool())
      lines.insert(lines.begin(),
                   "/* Single objects come from a pool: never free or realloc one. */");
    Position after = {&survey.home(), end->end};
    rewrite.additions.addCode(after, lines);
    if (llvm::any_of(lines, [](StringRef line) { return line.contains("size_t"); }))
      rewrite.additions.include(after, {"<stddef.h>"});
    rewrite.notes.push_back("every program that allocates or frees it must now link " +
                            displayPath(place.file->path));
    return true;
  }

  const Survey &survey;
  Project &project;
  const FunctionRequest &request;
  Rewrite &rewrite;
  std::vector<Call> calls;
  std::vector<const SourceFile *> files;
  std::string stem;

  size_t unit = 0; // whose main file gets the definitions
  Position place;
  bool isStatic = true;
  Words words;
  std::vector<Function> functions;
  std::map<std::string, size_t> indices; // by the ending of their names
  std::map<std::string, std::string> names;
};

} // namespace

void rewriteCall(const Call &call, const std::string &name, const std::string &type,
                 bool takesCount, Rewrite &rewrite) {
  Edit edit = {call.whole.file, call.whole.range, call.before};
  edit.text.write(name + "(");
  if (call.needsCast)
    edit.text.write("(" + type + " *)(");
  edit.text.append(call.pointer);
  if (call.needsCast)
    edit.text.write(")");
  if (call.kind == Call::Clears)
    edit.text.write(", ");
  if (!call.count.empty())
    edit.text.copy(call.count);
  else if (!call.countText.empty())
    edit.text.write(call.countText);
  else if (call.kind == Call::Clears || takesCount)
    edit.text.write("1");
  edit.text.write(")");
  edit.text.append(call.after);
  rewrite.edits.push_back(std::move(edit));
  if (call.kind == Call::Clears)
    rewrite.useCount++;
  else
    (call.kind == Call::Releases ? rewrite.releaseCount : rewrite.allocationCount)++;
}

bool writeFunctions(const Survey &survey, const FunctionRequest &request, Rewrite &rewrite) {
  // Functions without a state are repeated in each main file, so that no file needs another.
  bool isRepeated = llvm::all_of(request.calls, [&](const Call &call) {
    return (request.alignBytes || call.kind != Call::AllocatesOne) &&
           call.whole.file->path == survey.project.units[call.unit].mainFile;
  });
  std::map<StringRef, std::vector<Call>> groups;
  for (const Call &call : request.calls)
    groups[isRepeated ? StringRef(call.whole.file->path) : ""].push_back(call);
  return llvm::all_of(groups, [&](const auto &group) {
    return FunctionWriter(survey, request, rewrite, group.second).write();
  });
}

} // namespace cachefrag

#include "storage/escapes.h"

#include "parse/definitions.h"
#include "project/constraints.h"

extern "C" {
#include "pins/flow/trace.h"
#include "pins/order/order.h"
}

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

#include <climits>

namespace cachefrag {
namespace {

std::optional<unsigned> findOldLine(const FileChange &change, int64_t line) {
  int64_t growth = 0;
  for (const auto &[range, text] : change.replacements) {
    int64_t first = change.file->place(range.begin).line;
    int64_t added = StringRef(text).count('\n');
    int64_t removed = change.file->lineBreaks(range);
    int64_t within = line - growth - first;
    if (within <= 0)
      break;
    // An insertion that ends its last line leaves the next one to the old text.
    if (range.empty() && within <= added - StringRef(text).ends_with("\n"))
      return std::nullopt;
    if (within <= added)
      return first + std::min(within, removed);
    growth += added - removed;
  }
  return line - growth;
}

ArrayRef<cf_use> usesIn(const cf_graph &graph) {
  return ArrayRef(graph.uses, graph.use_count).drop_front();
}

// By name, the structs inside one, each with its offsets in bytes.
using EmbeddedTypes = std::map<std::string, std::set<int64_t>>;

void addEmbeddedTypes(const cf_type &type, int64_t startBytes, EmbeddedTypes &found) {
  for (const cf_type_member &member : ArrayRef(type.members, type.member_count))
    if (member.type && !(member.type->flags & CF_TYPE_SYSTEM)) {
      int64_t offsetBytes = startBytes + static_cast<int64_t>(member.offset_bits / CHAR_BIT);
      found[member.type->name].insert(offsetBytes);
      addEmbeddedTypes(*member.type, offsetBytes, found);
    }
}

bool pointsTo(const cf_program &program, const cf_type_member &member, StringRef name) {
  const cf_type *pointee =
      member.kind == CF_VALUE_POINTER ? cf_type_named(&program, member.type_hash) : nullptr;
  return pointee && pointee->name == name;
}

} // namespace

// Traces every place where the address of an object, or of one of its members, loses its type.
class EditedProgram::Search {
public:
  Search(const EditedProgram &program, bool hasThreadKeys, bool hasNewStart)
      : program(program), graph(*program.graph), hasThreadKeys(hasThreadKeys),
        hasNewStart(hasNewStart) {
    tracer.graph = program.graph;
    tracer.rules = &Rules;
    tracer.owner = this;
  }
  Search(const Search &) = delete;
  Search &operator=(const Search &) = delete;
  ~Search() { cf_tracer_release(&tracer); }

  void trace(const std::string &name, bool withMembers) {
    for (const cf_use &use : usesIn(graph)) {
      bool isMember = use.fact == CF_FACT_MEMBER_ADDRESS;
      if (!(isMember ? withMembers
                     : use.fact == CF_FACT_ADDRESS && !(use.flags & CF_ADDRESS_HOLDER)) ||
          use.type->name != name || !program.placeOf(use))
        continue;
      if (isMember && isAtStart(use) && use.type->member_count && use.type->members[0].type)
        noteOtherType(*use.type->members[0].type);
      cf_trace_state state{};
      state.is_indirect = state.seeks_stores = !isMember && use.flags & CF_ADDRESS_INDIRECT;
      // What one address has passed, the next of its sort need not pass again.
      if (int sort = isMember ? 1 + (use.offset_bytes > 0) : 0;
          std::exchange(lastSort, sort) != sort)
        cf_trace_new_group(&tracer);
      cf_trace_from(&tracer, &use, use.node, state);
    }
  }

  // A typed pointer to an embedded struct is not always followed, as through `this` or a container.
  // So any such pointer counts, if the program steps back from it to what it frees.
  void traceEmbedded(const std::string &name, const std::set<int64_t> &offsetsBytes) {
    embeddedAt = &offsetsBytes;
    cf_trace_new_group(&tracer);
    trace(name, /*withMembers=*/false);
  }

  // Nor is a pointer to any other member. But wherever that comes from, the step back from it takes
  // the member's offset.
  void traceStepsByOffsets(const std::string &name) {
    static const std::set<int64_t> NoConstantSteps;
    embeddedAt = &NoConstantSteps;
    llvm::DenseMap<uint32_t, const cf_use *> offsets; // by each node that may hold one
    cf_trace_new_group(&tracer);
    for (const cf_use &use : usesIn(graph)) {
      if (use.fact != CF_FACT_OFFSET || use.type->name != name)
        continue;
      uint32_t earlierCount = tracer.step_count;
      cf_trace_from(&tracer, &use, use.node, {});
      for (const cf_trace_step &step :
           ArrayRef(tracer.steps, tracer.step_count).drop_front(earlierCount))
        if (!step.state.is_indirect)
          offsets.try_emplace(step.node, &use);
    }
    cf_trace_state stepped{};
    stepped.position = CF_AT_ANY_DISTANCE;
    for (const cf_edge &edge : ArrayRef(graph.edges, graph.edge_count))
      if (const cf_use *offset = edge.may_go_back ? offsets.lookup(edge.detail) : nullptr)
        cf_trace_from(&tracer, offset, edge.to, stepped);
  }

  std::set<const cf_use *> reachedViews;
  std::vector<std::string> otherTypes;  // as which the objects may be used
  const cf_use *reallocation = nullptr; // one that was reached
  std::string escape;                   // the first that was found

private:
  static Search &of(cf_tracer *tracer) { return *static_cast<Search *>(tracer->owner); }

  static bool enterSlot(cf_tracer *tracer, cf_node *slot, cf_trace_state * /*state*/) {
    if (of(tracer).hasThreadKeys && !of(tracer).embeddedAt && slot->slot_flags & CF_SLOT_SHARED)
      of(tracer).report("may become a thread's data, which a destructor may free");
    return true;
  }

  // Only a member's address is followed while it has a type. A copy of an object is another object.
  static bool cross(cf_tracer *tracer, const cf_edge *edge, cf_trace_state *state) {
    if (edge->kind == CF_FLOW_ERASE)
      return tracer->origin->fact == CF_FACT_MEMBER_ADDRESS;
    if (tracer->origin->fact == CF_FACT_OFFSET && state->position == CF_AT_START)
      return edge->kind != CF_FLOW_CONTENT || state->is_indirect;
    if (!state->is_indirect && !state->is_backward && of(tracer).mayStepBack(*edge))
      state->position = CF_AT_ANY_DISTANCE;
    return edge->kind != CF_FLOW_NUMBER && (edge->kind != CF_FLOW_CONTENT || state->is_indirect);
  }

  static void visit(cf_tracer *tracer, uint32_t node, cf_trace_state state) {
    Search &search = of(tracer);
    for (uint32_t index = search.graph.nodes[node].first_use; index;
         index = search.graph.uses[index].next)
      search.see(search.graph.uses[index], state);
    if (state.is_indirect && search.isAtStart() && search.goesDeeper(node, state))
      search.report("is kept behind more pointers than can be followed");
  }

  static constexpr cf_trace_rules Rules = {enterSlot, cross, visit, nullptr, nullptr};

  bool isAtStart(const cf_use &address) const {
    return !embeddedAt &&
           (address.fact == CF_FACT_ADDRESS || (!address.offset_bytes && !hasNewStart));
  }
  bool isAtStart() const { return isAtStart(*tracer.origin); }

  // From an embedded struct to the object. Other constant steps lead to an allocator's header.
  bool mayStepBack(const cf_edge &edge) const {
    if (!embeddedAt)
      return false;
    if (edge.kind == CF_FLOW_SHIFT)
      return embeddedAt->count(-edge.bytes) > 0;
    return edge.kind == CF_FLOW_MOVE ? edge.bytes <= 1 : edge.kind == CF_FLOW_SAME && edge.is_sum;
  }

  // The tracer follows a pointer to the address, but no pointer to that one.
  bool goesDeeper(uint32_t node, cf_trace_state state) const {
    for (uint32_t edge = graph.nodes[node].first_out; edge; edge = graph.edges[edge].next_out)
      if (graph.edges[edge].kind == CF_FLOW_POINT || graph.edges[edge].kind == CF_FLOW_STORE)
        return true;
    for (uint32_t edge = graph.nodes[node].first_in; edge; edge = graph.edges[edge].next_in)
      if (state.is_backward && graph.edges[edge].kind == CF_FLOW_LOAD)
        return true;
    return false;
  }

  void noteOtherType(const cf_type &type) {
    if (!(type.flags & CF_TYPE_SYSTEM) && !llvm::is_contained(otherTypes, type.name))
      otherTypes.emplace_back(type.name);
  }

  void see(const cf_use &use, cf_trace_state state) {
    if (use.fact == CF_FACT_VIEW) {
      if (state.is_indirect == static_cast<bool>(use.flags & CF_ADDRESS_INDIRECT)) {
        reachedViews.insert(&use);
        if (isAtStart())
          noteOtherType(*use.type);
      } else if (state.is_indirect && !state.has_passed_slot && isAtStart()) {
        report(std::string("is kept in memory that is read as a ") + use.type->name, &use);
      }
    } else if (use.fact != CF_FACT_BYTES || (embeddedAt && state.position == CF_AT_START)) {
      return;
    } else if (use.bytes_use == CF_BYTES_FREED && !state.is_indirect) {
      report(std::string("may reach ") + use.user, &use);
      if (isAtStart() && StringRef(use.user).contains("realloc"))
        reallocation = &use;
    } else if (isAtStart() && state.is_indirect && use.flags & CF_BYTES_FLOATING &&
               !state.has_passed_slot) {
      report("may be kept in a floating-point number", &use);
    } else if (isAtStart() && ((use.bytes_use == CF_BYTES_UNSEEN && program.countsUnseenCode) ||
                               (use.bytes_use == CF_BYTES_EXTERNAL && state.is_indirect))) {
      report(std::string("may reach code that cannot be seen: ") + use.user, &use);
    }
  }

  void report(const std::string &what, const cf_use *sink = nullptr) {
    if (!escape.empty())
      return;
    std::optional<Place> end = sink ? program.placeOf(*sink) : std::nullopt;
    escape = what + (end ? " at " + end->describe() : "") + " (" +
             program.placeOf(*tracer.origin).value_or(Place()).describe() + ")";
  }

  const EditedProgram &program;
  const cf_graph &graph;
  bool hasThreadKeys, hasNewStart;
  const std::set<int64_t> *embeddedAt = nullptr; // while steps back are traced
  cf_tracer tracer{};
  int lastSort = -1;
};

EditedProgram::EditedProgram(const Project &project, const std::map<size_t, UnitFacts> &edited,
                             ArrayRef<FileChange> changes, bool withGuesses)
    : changes(changes), countsUnseenCode(!withGuesses) {
  std::vector<cf_facts> facts;
  std::vector<size_t> units;
  // The guesses come first, since only the first body of an inline function counts.
  for (size_t unit = project.units.size(); unit-- > 0;) {
    if (!withGuesses && project.units[unit].origin != Unit::Built)
      continue;
    if (edited.count(unit) || !project.hasSavedFacts(unit)) {
      StringRef bytes = (edited.count(unit) ? edited : project.facts).at(unit).pinFacts;
      facts.push_back({bytes.bytes_begin(), bytes.size()});
    } else {
      facts.push_back(project.savedFacts(unit));
    }
    units.push_back(unit);
  }
  cf_program *program = cf_program_link(&arena, facts.data(), facts.size());
  for (auto [linked, unit] : llvm::zip(ArrayRef(program->units, program->unit_count), units))
    for (const char *text : ArrayRef(linked.strings, linked.string_count))
      if (StringRef(text).contains('.'))
        directories.emplace(text, project.units[unit].directory);
  graph = cf_build_graph(program);
}

std::optional<Place> EditedProgram::placeOf(const cf_use &use) const {
  auto directory = directories.find(use.file);
  if (directory == directories.end())
    return Place{use.file, use.line};
  std::string path = realPath(directory->second, use.file);
  const FileChange *change =
      llvm::find_if(changes, [&](const FileChange &one) { return one.file->path == path; });
  std::optional<unsigned> line =
      change == changes.end() ? use.line : findOldLine(*change, use.line);
  return line ? std::optional(Place{path, *line}) : std::nullopt;
}

std::string EditedProgram::findRelease(const std::string &name, const std::set<std::string> &bases,
                                       bool hasThreadKeys, bool hasNewStart) const {
  Search search(*this, hasThreadKeys, hasNewStart);
  search.otherTypes = {name};
  llvm::append_range(search.otherTypes, bases);
  for (size_t index = 0; index < search.otherTypes.size(); index++) {
    std::string type = search.otherTypes[index];
    search.trace(type, /*withMembers=*/index == 0);
    if (!search.escape.empty())
      return (index ? "it may be used as a " + type + ", whose address " : "its address ") +
             search.escape;
  }
  EmbeddedTypes embedded;
  for (const cf_type *type : ArrayRef(graph->program->types, graph->program->type_count))
    if (type->name == name)
      addEmbeddedTypes(*type, 0, embedded);
  for (const auto &[type, offsetsBytes] : embedded) {
    search.traceEmbedded(type, offsetsBytes);
    if (!search.escape.empty())
      return "a step back from its embedded " + type + " " + search.escape;
  }
  search.traceStepsByOffsets(name);
  return search.escape.empty() ? "" : "a step back by a member's offset " + search.escape;
}

std::string EditedProgram::findUntypedHolder(const std::string &name,
                                             const cf_profile &profile) const {
  const cf_program &program = *graph->program;
  for (const cf_use &use : usesIn(*graph))
    if (use.fact == CF_FACT_OFFSET && pointsTo(program, use.type->members[use.member], name))
      return std::string("a pointer to it in ") + use.type->name + " is found by its offset (" +
             placeOf(use).value_or(Place()).describe() + ")";
  std::map<std::string, uint32_t> firstPointers; // by holder
  for (const cf_type *type : ArrayRef(program.types, program.type_count))
    for (uint32_t member = 0; member < type->member_count; member++)
      if (pointsTo(program, type->members[member], name))
        firstPointers.emplace(type->name, member);
  for (const cf_struct &record : ArrayRef(profile.structs, profile.struct_count))
    if (auto holder = firstPointers.find(simpleName(record.name)); holder != firstPointers.end())
      for (const Constraint &pin : constraintsOf(record))
        if (pin.kind == CF_PIN_PREFIX && pin.last >= holder->second && isLiftable(pin))
          return "a pointer to it in " + holder->first +
                 " may be read as something else: " + describeObstacles(record, pin);
  return "";
}

std::string EditedProgram::findForeignMemory(const std::string &name) const {
  Search search(*this, /*hasThreadKeys=*/false, /*hasNewStart=*/false);
  search.trace(name, /*withMembers=*/true);
  // The objects would move, and still point at their old cold parts.
  if (search.reallocation)
    return "its memory may reach realloc (" +
           placeOf(*search.reallocation).value_or(Place()).describe() + ")";
  for (const cf_use &use : usesIn(*graph))
    if (use.fact == CF_FACT_VIEW && !(use.flags & CF_ADDRESS_INDIRECT) && use.type->name == name &&
        !search.reachedViews.count(&use))
      if (std::optional<Place> place = placeOf(use))
        return "memory from elsewhere is used as one (" + place->describe() + ")";
  return "";
}

std::string EditedProgram::findLateUse(const std::string &name, bool hasColdBuffer) const {
  cf_effects effects = cf_effects_of_base_destructors(graph->program, name.c_str());
  const char *deed = nullptr;
  if ((effects.reads | effects.writes) & CF_PLACE_ANYWHERE)
    deed = "follows a pointer";
  else if (effects.flags & CF_EFFECT_UNSEEN)
    deed = "runs code that cannot be seen";
  else if (effects.flags & CF_EFFECT_CHANGES_OUTSIDE && hasColdBuffer)
    deed = "may flush a buffer";
  return deed ? "a base's destructor " + std::string(deed) +
                    ", and so may use the cold part after it is freed"
              : "";
}

} // namespace cachefrag

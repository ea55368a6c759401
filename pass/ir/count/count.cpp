#include "ir/count/count.h"

#include "ir/common/flow_graph.h"
#include "ir/common/markers.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/MapVector.h"

#include <map>
#include <numeric>

using namespace llvm;

namespace cachefrag {
namespace {

// A count that needs more terms gets a counter of its own, which bounds the tables. It is enough
// for an interpreter's dispatch to follow from its cases.
constexpr size_t MostTerms = 200;
// Finding the terms takes time that grows faster than the function.
constexpr size_t MostBlocksToDerive = 20000;
// In runs per call: makes fewer counters win among equally cold ones.
constexpr double CodeSizeCost = 1.0 / 1024;
// A direct count stays right when a signal cuts the function short, so it wins where costs are
// close.
constexpr double DirectDiscount = 0.9;
constexpr unsigned Outside = 0; // the vertex for callers and for all that happens inside breaks

// A count as a sum of other arcs' counts: pairs of an arc and its sign, sorted by arc.
using Sum = SmallVector<std::pair<unsigned, int>, 2>;

// An edge of the control-flow graph, or a segment of a block between breaks.
struct Arc {
  unsigned from, to;
  double cost;
  Instruction *start;            // of a segment
  BasicBlock *edgeFrom, *edgeTo; // of an edge
  SmallVector<CountMarker, 2> markers;
  bool isInTree = false;
  Sum sum; // for an arc with markers: its count in terms of counted arcs
};

class Planner {
public:
  Planner(Function &function, const FlowBreaks &breaks, const Session &session, UnitTables &tables)
      : function(function), breaks(breaks), session(session), tables(tables) {}

  void run() {
    buildGraph();
    if (function.size() <= MostBlocksToDerive && !function.isPresplitCoroutine())
      deriveCounts();
    preferDirectCounts();
    insertCounters();
    countLoopTotals();
  }

private:
  // The markers that were moved out of one loop share its trip count, and so a counter.
  void countLoopTotals() {
    for (const auto &[key, markers] : totals) {
      addRun({{tables.counterCount, 1}}, markers);
      IRBuilder<> builder(markers.front().call);
      CountMarker::create(builder, tables.counterCount++, key.second);
      for (CountMarker marker : markers)
        marker.call->eraseFromParent();
    }
  }

  void buildGraph() {
    Frequencies frequencies(function);
    DenseMap<const BasicBlock *, unsigned> entries; // a block's exit is the next vertex
    for (const BasicBlock &block : function)
      entries.try_emplace(&block, 1 + 2 * entries.size());
    IntEqClasses vertices(1 + 2 * entries.size());
    vertices.join(Outside, entries[&function.getEntryBlock()]);

    for (BasicBlock &block : function) {
      unsigned exit = entries[&block] + 1;
      addSegments(block, entries[&block], frequencies.ofBlock(&block) + CodeSizeCost, vertices);
      for (BasicBlock *next : distinctSuccessors(&block))
        // Any other edge runs as often as the segment before or after it, or cannot be counted.
        if (needsNewBlock(&block, next) && canInsertOnEdge(&block, next))
          arcs.push_back({exit,
                          entries[next],
                          frequencies.costOnEdge(&block, next) + CodeSizeCost,
                          nullptr,
                          &block,
                          next,
                          {},
                          false,
                          {}});
        else
          vertices.join(exit, entries[next]);
    }
    vertices.compress();
    vertexCount = vertices.getNumClasses();
    for (Arc &arc : arcs) {
      arc.from = vertices[arc.from];
      arc.to = vertices[arc.to];
    }
  }

  void addSegments(BasicBlock &block, unsigned entry, double cost, IntEqClasses &vertices) {
    Arc segment = {entry, Outside, cost, firstInsertionPoint(&block), {}, {}, {}, false, {}};
    for (Instruction &instruction : block) {
      if (auto marker = CountMarker::match(instruction))
        (marker->addsOne() ? segment.markers : totals[{segment.start, marker->amount()}])
            .push_back(*marker);
      if (!breaks.breaksAt(instruction) && !isMustTailCall(instruction))
        continue;
      addSegment(segment);
      if (instruction.isTerminator() || isMustTailCall(instruction)) {
        vertices.join(Outside, entry + 1);
        return;
      }
      segment = {Outside, Outside, cost, instruction.getNextNode(), {}, {}, {}, false, {}};
    }
    segment.to = succ_empty(&block) ? Outside : entry + 1;
    addSegment(segment);
  }

  static bool isMustTailCall(const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    return call && call->isMustTailCall();
  }

  void addSegment(const Arc &segment) {
    if (segment.from != segment.to || !segment.markers.empty())
      arcs.push_back(segment);
  }

  // The costliest arcs form the tree. Each other arc closes a cycle, and its count adds to that of
  // every tree arc on the cycle.
  void deriveCounts() {
    std::vector<unsigned> order(arcs.size());
    std::iota(order.begin(), order.end(), 0);
    auto weight = [&](unsigned arc) {
      return arcs[arc].cost * (arcs[arc].markers.empty() ? 1 : DirectDiscount);
    };
    sort(order, [&](unsigned left, unsigned right) {
      return std::pair(-weight(left), left) < std::pair(-weight(right), right);
    });
    IntEqClasses components(vertexCount);
    std::vector<SmallVector<unsigned, 2>> treeArcs(vertexCount);
    for (unsigned index : order) {
      Arc &arc = arcs[index];
      if (components.findLeader(arc.from) == components.findLeader(arc.to))
        continue;
      components.join(arc.from, arc.to);
      arc.isInTree = true;
      treeArcs[arc.from].push_back(index);
      treeArcs[arc.to].push_back(index);
    }
    rootTree(treeArcs);
    for (unsigned index = 0; index < arcs.size(); index++)
      if (!arcs[index].isInTree)
        addAlongCycle(index);
  }

  void rootTree(const std::vector<SmallVector<unsigned, 2>> &treeArcs) {
    parentArcs.assign(vertexCount, 0);
    depths.assign(vertexCount, 0);
    for (unsigned root = 0; root < vertexCount; root++) {
      if (depths[root])
        continue;
      depths[root] = 1;
      for (SmallVector<unsigned> pending = {root}; !pending.empty();) {
        unsigned vertex = pending.pop_back_val();
        for (unsigned index : treeArcs[vertex])
          if (unsigned next = otherEnd(index, vertex); !depths[next]) {
            depths[next] = depths[vertex] + 1;
            parentArcs[next] = index;
            pending.push_back(next);
          }
      }
    }
  }

  unsigned otherEnd(unsigned arc, unsigned vertex) const {
    return arcs[arc].from == vertex ? arcs[arc].to : arcs[arc].from;
  }

  // The flow returns from the arc's head up to the common ancestor, and down to its tail.
  void addAlongCycle(unsigned counted) {
    unsigned head = arcs[counted].to;
    unsigned tail = arcs[counted].from;
    while (head != tail) {
      bool goesUp = depths[head] >= depths[tail];
      unsigned &vertex = goesUp ? head : tail;
      Arc &step = arcs[parentArcs[vertex]];
      if (!step.markers.empty() && step.sum.size() <= MostTerms)
        step.sum.emplace_back(counted, (step.from == vertex) == goesUp ? 1 : -1);
      vertex = otherEnd(parentArcs[vertex], vertex);
    }
  }

  // The tree is the cheapest way to know every count, but only those with markers are wanted.
  void preferDirectCounts() {
    std::map<Sum, SmallVector<unsigned, 2>> equalCounts;
    for (unsigned index = 0; index < arcs.size(); index++) {
      Arc &arc = arcs[index];
      if (arc.markers.empty())
        continue;
      if (arc.sum.empty() || arc.sum.size() > MostTerms)
        arc.sum = {{index, 1}};
      equalCounts[arc.sum].push_back(index);
    }
    std::vector<unsigned> users(arcs.size());
    double directCost = 0;
    for (const auto &[sum, members] : equalCounts) {
      directCost += arcs[members.front()].cost * DirectDiscount;
      for (unsigned arc : make_first_range(sum))
        users[arc]++;
    }
    auto countDirectly = [&](const Sum &sum, ArrayRef<unsigned> members) {
      for (unsigned arc : make_first_range(sum))
        users[arc]--;
      users[members.front()]++;
      for (unsigned member : members)
        arcs[member].sum = {{members.front(), 1}};
    };
    for (const auto &[sum, members] : equalCounts) {
      double ownCost = 0;
      for (unsigned arc : make_first_range(sum))
        ownCost += users[arc] == 1 ? arcs[arc].cost : 0;
      if (ownCost >= arcs[members.front()].cost * DirectDiscount)
        countDirectly(sum, members);
    }
    double derivedCost = 0;
    for (unsigned index = 0; index < arcs.size(); index++)
      derivedCost += users[index] ? arcs[index].cost : 0;
    if (derivedCost >= directCost)
      for (const auto &[sum, members] : equalCounts)
        countDirectly({}, members);
  }

  void insertCounters() {
    MapVector<Sum, SmallVector<CountMarker>, std::map<Sum, unsigned>> runs;
    for (const Arc &arc : arcs)
      if (!arc.markers.empty())
        append_range(runs[arc.sum], arc.markers);
    DenseMap<unsigned, uint32_t> counters;
    for (const auto &[sum, markers] : runs) {
      SmallVector<cf_abi_term> terms;
      for (auto [index, sign] : sum) {
        auto [entry, isNew] = counters.try_emplace(index, tables.counterCount);
        if (isNew)
          insertCounter(arcs[index], tables.counterCount++);
        terms.push_back({entry->second, sign});
      }
      addRun(terms, markers);
    }
    for (const Arc &arc : arcs)
      for (CountMarker marker : arc.markers)
        marker.call->eraseFromParent();
  }

  static void insertCounter(const Arc &arc, uint32_t counter) {
    Instruction *place = arc.markers.empty() ? arc.start : arc.markers.front().call;
    IRBuilder<> builder(place ? place : insertionPointOnEdge(arc.edgeFrom, arc.edgeTo));
    CountMarker::create(builder, counter, builder.getInt64(1));
  }

  void addRun(ArrayRef<cf_abi_term> terms, ArrayRef<CountMarker> markers) {
    const UnitTables &source = session.frontend;
    MapVector<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t>, uint64_t> times;
    for (CountMarker marker : markers)
      for (uint32_t run : session.markGroups[marker.index()])
        for (const cf_abi_use &use :
             ArrayRef(source.uses).slice(source.runs[run].first_use, source.runs[run].use_count))
          times[{use.struct_index, use.field, use.place, use.kind}] += use.times;
    uint32_t firstUse = tables.uses.size();
    for (const auto &[use, total] : times) {
      auto [structIndex, field, place, kind] = use;
      tables.uses.push_back({tables.copyStruct(source, structIndex), field,
                             tables.copyPlace(source, place), uint32_t(total), kind});
    }
    tables.runs.push_back(
        {uint32_t(tables.terms.size()), uint32_t(terms.size()), firstUse, uint32_t(times.size())});
    append_range(tables.terms, terms);
  }

  Function &function;
  const FlowBreaks &breaks;
  const Session &session;
  UnitTables &tables;
  std::vector<Arc> arcs;
  // Markers that add something other than 1, by their segment's start and their amount.
  MapVector<std::pair<Instruction *, Value *>, SmallVector<CountMarker, 2>> totals;
  unsigned vertexCount = 0;
  std::vector<unsigned> parentArcs, depths;
};

} // namespace

void planCounters(Function &function, const FlowBreaks &breaks, const Session &session,
                  UnitTables &tables) {
  if (!markersOf<CountMarker>(function).empty())
    Planner(function, breaks, session, tables).run();
}

} // namespace cachefrag

#include "ir/count/min_cut.h"

#include <algorithm>
#include <climits>

namespace cachefrag {

constexpr unsigned Unreached = UINT_MAX;

unsigned MinCut::addEdge(unsigned from, unsigned to, int64_t cost) {
  outgoing[from].push_back(halves.size());
  halves.push_back({to, cost});
  outgoing[to].push_back(halves.size());
  halves.push_back({from, 0});
  return halves.size() / 2 - 1;
}

bool MinCut::measureDistances() {
  distances.assign(outgoing.size(), Unreached);
  distances[Sink] = 0;
  std::vector<unsigned> queue = {Sink};
  for (size_t next = 0; next < queue.size(); next++)
    for (unsigned half : outgoing[queue[next]])
      if (unsigned from = halves[half].to;
          halves[half ^ 1].capacity && distances[from] == Unreached) {
        distances[from] = distances[queue[next]] + 1;
        queue.push_back(from);
      }
  return distances[Source] != Unreached;
}

void MinCut::saturateShortestPaths() {
  std::vector<unsigned> tried(outgoing.size());
  std::vector<unsigned> path;
  while (true) {
    unsigned vertex = path.empty() ? Source : halves[path.back()].to;
    if (vertex == Sink) {
      int64_t flow = Uncuttable;
      for (unsigned half : path)
        flow = std::min(flow, halves[half].capacity);
      for (unsigned half : path) {
        halves[half].capacity -= flow;
        halves[half ^ 1].capacity += flow;
      }
      path.clear();
    } else if (tried[vertex] == outgoing[vertex].size()) {
      if (path.empty())
        return;
      distances[vertex] = Unreached;
      path.pop_back();
    } else if (unsigned half = outgoing[vertex][tried[vertex]];
               halves[half].capacity && distances[halves[half].to] == distances[vertex] - 1) {
      path.push_back(half);
    } else {
      tried[vertex]++;
    }
  }
}

void MinCut::solve() {
  while (measureDistances())
    saturateShortestPaths();
}

bool MinCut::isCut(unsigned edge) const {
  const HalfEdge *pair = &halves[size_t{2} * edge];
  return distances[pair[1].to] == Unreached && distances[pair[0].to] != Unreached;
}

} // namespace cachefrag

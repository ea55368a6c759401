// The cheapest set of edges that separates a source from a sink, by Dinic's maximum flow.
#ifndef CF_PASS_IR_COUNT_MIN_CUT_H
#define CF_PASS_IR_COUNT_MIN_CUT_H

#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <vector>

namespace cachefrag {

class MinCut {
public:
  static constexpr unsigned Source = 0;
  static constexpr unsigned Sink = 1;
  static constexpr int64_t Uncuttable = INT64_MAX / 2;

  explicit MinCut(unsigned vertexCount) : outgoing(vertexCount) {}

  // Returns the edge's number, counting from 0. Each path from source to sink needs a cuttable
  // edge.
  unsigned addEdge(unsigned from, unsigned to, int64_t cost);

  // Of equally cheap cuts, it finds the one nearest to the sink.
  void solve();
  bool isCut(unsigned edge) const;

private:
  struct HalfEdge {
    unsigned to;
    int64_t capacity;
  };

  bool measureDistances();
  void saturateShortestPaths();

  std::vector<HalfEdge> halves; // each edge, then its reverse
  std::vector<llvm::SmallVector<unsigned, 4>> outgoing;
  std::vector<unsigned> distances; // to the sink, over edges that have capacity
};

} // namespace cachefrag

#endif

// Which stream each value of a unit's tables goes to, and how it is coded there. The choices were
// made by measuring real programs. They travel with the tables, so they can change freely.
#ifndef CF_PASS_TABLE_LAYOUTS_H
#define CF_PASS_TABLE_LAYOUTS_H

#include "cachefrag_packing.h"

#include <vector>

namespace cachefrag {

// Neighbours are compressed together, so those with like values stand side by side.
enum Stream : uint8_t {
  LayoutStream = CF_STREAM_LAYOUTS,
  CountStream = CF_STREAM_COUNTS,
  RangeStartStream,
  RunStream,
  TermStream,
  UseStream,
  SiteStream,
  SitePlaceStream,
  SiteFunctionStream,
  SiteTimingStream,
  FileStream,
  NameStream,
  LineStream,
  OtherStream,
  FactStream,
  RoutineStream,
  NodeStream,
  SymbolStream,
  TextStream,
  HashStream,
  // What goes to these must be the same in every unit that has it: no index, and no history.
  ArgumentStream,
  SourceStream,
  StructStream,
  MemberStream,
  FieldStream,
  TypeFactStream,
  StreamCount
};

constexpr bool isShared(unsigned stream) {
  return stream == LayoutStream || stream >= ArgumentStream;
}

using Layout = std::vector<cf_column>;

// By cf_abi_table_kind.
std::vector<Layout> tableLayouts();

// By kind of fact.
std::vector<Layout> factLayouts();

} // namespace cachefrag

#endif

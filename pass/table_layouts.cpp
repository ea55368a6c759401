#include "table_layouts.h"

#include "cachefrag_abi.h"
#include "cachefrag_order_facts.h"

namespace cachefrag {
namespace {

enum History : uint8_t {
  NoHistory,
  Members,
  Fields,
  Terms,
  Uses,
  Counters,
  PlaceLines,
  StructPlaces,
  UsePlaces,
  SitePlaces,
  SiteFunctions,
  FactLines,
  Strings,
  Symbols,
  Types,
  Nodes,
};

constexpr cf_column byte(Stream stream) { return {stream, 1, CF_CODING_PLAIN, NoHistory}; }

constexpr cf_column word(Stream stream, cf_coding coding = CF_CODING_PLAIN,
                         History history = NoHistory) {
  return {stream, sizeof(uint32_t), uint8_t(coding), history};
}

constexpr cf_column wide(Stream stream) {
  return {stream, sizeof(uint64_t), CF_CODING_PLAIN, NoHistory};
}

constexpr cf_column text(Stream stream) { return word(stream, CF_CODING_TEXT); }

constexpr cf_column start(History rows) { return word(RangeStartStream, CF_CODING_START, rows); }

constexpr cf_column length(Stream stream, History rows) {
  return word(stream, CF_CODING_LENGTH, rows);
}

constexpr cf_column operand(Stream stream, cf_coding coding = CF_CODING_PLAIN,
                            History history = NoHistory) {
  return {stream, 0, uint8_t(coding), history};
}

// Any members after those of the columns are coded plainly.
template <typename Row> Layout layoutOf(Layout columns) {
  unsigned widthBytes = 0;
  for (cf_column column : columns)
    widthBytes += column.width_bytes;
  for (; widthBytes < sizeof(Row); widthBytes += sizeof(uint32_t))
    columns.push_back(word(Stream(columns.front().stream)));
  return columns;
}

} // namespace

std::vector<Layout> tableLayouts() {
  std::vector<Layout> layouts(CF_TABLE_COUNT);
  layouts[CF_TABLE_STRINGS] = {byte(TextStream)};
  layouts[CF_TABLE_ARGUMENTS] = {text(ArgumentStream)};
  layouts[CF_TABLE_SOURCES] =
      layoutOf<cf_abi_source>({wide(SourceStream), text(SourceStream), word(SourceStream)});
  layouts[CF_TABLE_PLACES] = layoutOf<cf_abi_place>(
      {word(FileStream), word(NameStream), word(LineStream, CF_CODING_NEAR, PlaceLines)});
  layouts[CF_TABLE_STRUCTS] = layoutOf<cf_abi_struct>(
      {wide(StructStream), wide(StructStream), word(StructStream), word(StructStream),
       text(StructStream), word(OtherStream, CF_CODING_NEAR, StructPlaces), start(Members),
       length(StructStream, Members), start(Fields), length(StructStream, Fields)});
  layouts[CF_TABLE_MEMBERS] = layoutOf<cf_abi_member>(
      {wide(MemberStream), wide(MemberStream), wide(MemberStream), word(MemberStream),
       word(MemberStream), word(MemberStream), text(MemberStream)});
  layouts[CF_TABLE_FIELDS] = layoutOf<cf_abi_field>(
      {wide(FieldStream), wide(FieldStream), word(FieldStream), word(FieldStream),
       word(FieldStream), word(FieldStream), text(FieldStream), text(FieldStream)});
  layouts[CF_TABLE_PINS] = layoutOf<cf_abi_pin>({wide(OtherStream)});
  layouts[CF_TABLE_RUNS] = layoutOf<cf_abi_run>(
      {start(Terms), length(RunStream, Terms), start(Uses), length(RunStream, Uses)});
  layouts[CF_TABLE_TERMS] = layoutOf<cf_abi_term>(
      {word(TermStream, CF_CODING_NEAR, Counters), word(TermStream, CF_CODING_PLUS_ONE)});
  layouts[CF_TABLE_USES] = layoutOf<cf_abi_use>(
      {word(UseStream), word(UseStream, CF_CODING_PLUS_ONE),
       word(UseStream, CF_CODING_INDEX, UsePlaces), word(UseStream), word(UseStream)});
  layouts[CF_TABLE_SITES] = layoutOf<cf_abi_site>(
      {word(SiteStream, CF_CODING_PLUS_ONE), word(SiteStream), word(SiteStream),
       word(SitePlaceStream, CF_CODING_NEAR, SitePlaces),
       word(SiteFunctionStream, CF_CODING_NEAR, SiteFunctions), word(SiteStream), byte(SiteStream),
       byte(SiteFunctionStream), byte(SiteStream), byte(SiteTimingStream)});
  layouts[CF_TABLE_TRACED_FUNCTIONS] = Layout(sizeof(uint64_t), byte(HashStream));
  layouts[CF_TABLE_FACTS] = {operand(FactStream), operand(FactStream)};
  layouts[CF_TABLE_EDIT_LIMITS] = layouts[CF_TABLE_PINS];
  layouts[CF_TABLE_EXPORTS] = layoutOf<cf_abi_export>({wide(OtherStream)});
  return layouts;
}

std::vector<Layout> factLayouts() {
  constexpr cf_column Hash = operand(HashStream);
  constexpr cf_column Shared = operand(TypeFactStream);
  constexpr cf_column Plain = operand(FactStream);
  constexpr cf_column String = operand(FactStream, CF_CODING_INDEX, Strings);
  constexpr cf_column Type = operand(FactStream, CF_CODING_INDEX, Types);
  constexpr cf_column Symbol = operand(SymbolStream, CF_CODING_INDEX, Symbols);
  constexpr cf_column Node = operand(NodeStream, CF_CODING_NEAR, Nodes);

  std::vector<Layout> layouts(CF_FACT_INVOCATION + 1, {Plain});
  layouts[CF_FACT_STRING] = {operand(TextStream)};
  layouts[CF_FACT_PLACE] = {operand(LineStream, CF_CODING_NEAR, FactLines), Plain};
  layouts[CF_FACT_SYMBOL] = {Hash, Plain, String, Plain};
  layouts[CF_FACT_TYPE] = {String, Plain, Shared};
  layouts[CF_FACT_MEMBER] = {Shared, Shared, Shared, Shared, Shared, Type, Shared};
  layouts[CF_FACT_PIN] = {Type, String, Plain};
  layouts[CF_FACT_SLOT] = {Node, Hash, Plain, Type, Plain};
  layouts[CF_FACT_FUNCTION] = {Symbol, Node, Plain};
  layouts[CF_FACT_FLOW] = {Node, Node, Plain};
  layouts[CF_FACT_CALL] = {Symbol, Node};
  layouts[CF_FACT_HANDED] = {Symbol, Type, Plain};
  for (cf_fact_kind kind :
       {CF_FACT_ADDRESS, CF_FACT_MEMBER_ADDRESS, CF_FACT_VIEW, CF_FACT_SIZE, CF_FACT_OFFSET})
    layouts[kind] = {Node, Type, Plain};
  layouts[CF_FACT_BYTES] = {Node, Plain, String, Node, Plain};
  layouts[CF_FACT_ROUTINE] = {Plain, operand(RoutineStream), Plain};
  layouts[CF_FACT_INVOCATION] = layouts[CF_FACT_ROUTINE];
  return layouts;
}

} // namespace cachefrag

#include "table_packing.h"

#include "cachefrag_facts.h"
#include "support/inflate.h"
#include "support/numbers.h"
#include "table_layouts.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/Path.h"

#include <array>
#include <set>

static_assert(LLVM_ENABLE_ZLIB, "cachefrag needs an LLVM that was built with zlib");

using namespace llvm;

namespace cachefrag {
namespace {

// A part has its own Huffman codes. Below this size they cost more than they save.
constexpr size_t LeastOwnPartBytes = 400;
// Around zlib's Deflate stream. The hash of the tables makes its checksum needless.
constexpr size_t ZlibHeaderBytes = 2, ZlibTrailerBytes = 4;
constexpr unsigned TypeIdOperand = 3; // of CF_FACT_TYPE

void appendNumber(std::string &bytes, uint64_t number) {
  uint8_t digits[10];
  bytes.append(reinterpret_cast<const char *>(digits), encodeULEB128(number, digits));
}

uint64_t takeNumber(const uint8_t *&next) {
  unsigned sizeBytes = 0;
  uint64_t number = decodeULEB128(next, &sizeBytes);
  next += sizeBytes;
  return number;
}

uint64_t peekNumber(const uint8_t *next, unsigned skippedCount) {
  for (; skippedCount; skippedCount--)
    takeNumber(next);
  return takeNumber(next);
}

std::string deflate(StringRef bytes) {
  SmallVector<uint8_t> compressed;
  compression::zlib::compress(arrayRefFromStringRef(bytes), compressed);
  return toStringRef(compressed).drop_front(ZlibHeaderBytes).drop_back(ZlibTrailerBytes).str();
}

std::string packSteps(ArrayRef<int16_t> steps) {
  std::string stream =
      deflate({reinterpret_cast<const char *>(steps.data()), steps.size() * sizeof steps[0]});
  stream.append(CF_INFLATE_SLACK_BYTES, '\0');
  auto sizeBytes = int32_t(stream.size());
  return std::string(reinterpret_cast<const char *>(&sizeBytes), sizeof sizeBytes) + stream;
}

std::string compressPart(StringRef fragments) {
  std::string part;
  for (uint8_t byte : deflate(fragments))
    if (byte > CF_PART_ESCAPE)
      part += char(byte);
    else
      part += {char(CF_PART_ESCAPE), char(byte + 1)};
  return part;
}

class Packer {
public:
  Packer(const UnitTables &tables, const UnitTables &frontend)
      : tables(tables), frontend(frontend) {}

  PackedTables pack() {
    addLayouts();
    addRows(CF_TABLE_STRINGS, tables.strings);
    addArguments();
    for (const cf_abi_source &source : frontend.sources) {
      addRow(CF_TABLE_SOURCES, &source);
      endSharedPart();
    }
    addRows(CF_TABLE_PLACES, tables.places);
    addStructs();
    addRows(CF_TABLE_RUNS, tables.runs);
    addRows(CF_TABLE_TERMS, tables.terms);
    addRows(CF_TABLE_USES, tables.uses);
    addRows(CF_TABLE_SITES, tables.sites);
    addRows(CF_TABLE_TRACED_FUNCTIONS, tables.tracedFunctions);
    addFacts();
    addRows(CF_TABLE_EDIT_LIMITS, tables.editLimits);
    addRows(CF_TABLE_EXPORTS, tables.exports);
    addOwnParts();
    fillHeader();
    return std::move(packed);
  }

private:
  void addLayouts() {
    std::string &bytes = streams[LayoutStream];
    auto addLayout = [&](const Layout &layout) {
      appendNumber(bytes, layout.size());
      for (cf_column column : layout)
        for (uint8_t member : {column.stream, column.width_bytes, column.coding, column.history})
          appendNumber(bytes, member);
    };
    appendNumber(bytes, layouts.size());
    for (const Layout &layout : layouts) {
      appendNumber(bytes, /*flags*/ 0);
      addLayout(layout);
    }
    appendNumber(bytes, layoutsOfFacts.size());
    for_each(layoutsOfFacts, addLayout);
    endSharedPart();
  }

  void addValue(cf_column column, uint64_t value) {
    std::string &bytes = streams[column.stream];
    if (column.coding == CF_CODING_TEXT)
      (bytes += frontend.string(value)) += '\0';
    else
      appendNumber(bytes, cf_encode_value(column.coding, &histories[column.history], value));
  }

  void addRow(cf_abi_table_kind kind, const void *row) {
    const char *next = static_cast<const char *>(row);
    for (cf_column column : layouts[kind]) {
      uint64_t value = 0;
      memcpy(&value, next, column.width_bytes);
      next += column.width_bytes;
      addValue(column, value);
    }
    rowCounts[kind]++;
  }

  template <typename Rows> void addRows(cf_abi_table_kind kind, const Rows &rows) {
    for (const auto &row : rows)
      addRow(kind, &row);
  }

  // Units tend to differ only in the arguments that name their own files.
  void addArguments() {
    std::string ownName = (sys::path::stem(tables.string(tables.mainFile)) + ".").str();
    for (const cf_abi_string &argument : frontend.arguments) {
      bool isOwn = frontend.string(argument).contains(ownName);
      if (isOwn)
        endSharedPart();
      addRow(CF_TABLE_ARGUMENTS, &argument);
      if (isOwn)
        endSharedPart();
    }
    endSharedPart();
  }

  bool isInMainFile(const UnitTables &owner, const cf_abi_struct &record) const {
    return !frontend.sources.empty() && owner.string(owner.places[record.place].file) ==
                                            frontend.string(frontend.places[0].file);
  }

  // A struct from a header gets a part of its own. No other unit has those of the main file, so
  // they are compressed together.
  void startStruct(bool isInHeader) {
    if (std::exchange(wasInHeader, isInHeader) || isInHeader)
      endSharedPart();
  }

  void addStructs() {
    for (cf_abi_struct record : tables.structs) {
      startStruct(!isInMainFile(tables, record));
      auto members = ArrayRef(frontend.members).slice(record.first_member, record.member_count);
      auto fields = ArrayRef(frontend.fields).slice(record.first_field, record.field_count);
      record.first_member = rowCounts[CF_TABLE_MEMBERS];
      record.first_field = rowCounts[CF_TABLE_FIELDS];
      addRow(CF_TABLE_STRUCTS, &record);
      addRows(CF_TABLE_MEMBERS, members);
      addRows(CF_TABLE_FIELDS, fields);
    }
    endSharedPart();
  }

  void addFacts() {
    std::set<uint64_t> ownIds;
    for (const cf_abi_struct &record : frontend.structs)
      if (isInMainFile(frontend, record))
        ownIds.insert(record.id);
    const uint8_t *next = frontend.facts.data();
    for (const uint8_t *end = next + frontend.facts.size(); next != end;) {
      uint64_t kind = takeNumber(next);
      uint64_t count = takeNumber(next);
      if (kind == CF_FACT_TYPE && count > TypeIdOperand)
        startStruct(!ownIds.count(peekNumber(next, TypeIdOperand)));
      addValue(layouts[CF_TABLE_FACTS][0], kind);
      addValue(layouts[CF_TABLE_FACTS][1], count);
      const Layout &layout = layoutsOfFacts[kind < layoutsOfFacts.size() ? kind : 0];
      for (uint64_t index = 0; index < count; index++)
        addValue(layout[std::min<uint64_t>(index, layout.size() - 1)],
                 kind == CF_FACT_STRING ? *next++ : takeNumber(next));
      rowCounts[CF_TABLE_FACTS]++;
    }
    endSharedPart();
  }

  void takeFragment(unsigned stream) {
    if (streams[stream].empty())
      return;
    appendNumber(fragments, stream);
    appendNumber(fragments, streams[stream].size());
    fragments += std::exchange(streams[stream], {});
  }

  void endPart() {
    packed.header.inflated_bytes += fragments.size();
    if (!fragments.empty())
      packed.parts.push_back(compressPart(std::exchange(fragments, {})));
  }

  // Makes a part of what the shared streams have got since the last call.
  void endSharedPart() {
    for (unsigned stream = 0; stream < StreamCount; stream++)
      if (isShared(stream))
        takeFragment(stream);
    endPart();
  }

  void addOwnParts() {
    appendNumber(streams[CountStream], tables.directory);
    appendNumber(streams[CountStream], tables.mainFile);
    for (uint32_t count : rowCounts)
      appendNumber(streams[CountStream], count);
    for (unsigned stream = 0; stream < StreamCount; stream++) {
      if (stream == TextStream) // letters and numbers need different codes
        endPart();
      takeFragment(stream);
      if (fragments.size() >= LeastOwnPartBytes)
        endPart();
    }
    endPart();
  }

  // The size and the hash are those of the form in a profile.
  void fillHeader() {
    cf_packed_tables &header = packed.header;
    std::string saved(sizeof header, '\0');
    for (const std::string &part : packed.parts)
      (saved += part) += '\0';
    header.size_bytes = saved.size();
    header.counter_count = tables.counterCount;
    header.site_count = tables.sites.size();
    header.part_count = packed.parts.size();
    memcpy(saved.data(), &header, sizeof header);
    header.hash =
        cf_hash_bytes(saved.data() + sizeof header.hash, saved.size() - sizeof header.hash);
  }

  const UnitTables &tables;
  const UnitTables &frontend;
  const std::vector<Layout> layouts = tableLayouts();
  const std::vector<Layout> layoutsOfFacts = factLayouts();
  std::array<std::string, StreamCount> streams; // what no part holds yet
  std::array<cf_history, UINT8_MAX + 1> histories{};
  std::array<uint32_t, CF_TABLE_COUNT> rowCounts{};
  std::string fragments;    // of the next part
  bool wasInHeader = false; // the last struct
  PackedTables packed{};
};

} // namespace

PackedTables packTables(const UnitTables &tables, const UnitTables &frontend,
                        ArrayRef<int16_t> steps) {
  PackedTables packed = Packer(tables, frontend).pack();
  if (!steps.empty())
    packed.steps = packSteps(steps);
  return packed;
}

} // namespace cachefrag

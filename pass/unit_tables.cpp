#include "unit_tables.h"

#include <cstring>

using namespace llvm;

namespace cachefrag {

template <typename Self, typename Visitor>
void UnitTables::forEachTable(Self &self, Visitor visit) {
  visit(CF_TABLE_STRINGS, self.strings);
  visit(CF_TABLE_ARGUMENTS, self.arguments);
  visit(CF_TABLE_SOURCES, self.sources);
  visit(CF_TABLE_PLACES, self.places);
  visit(CF_TABLE_STRUCTS, self.structs);
  visit(CF_TABLE_MEMBERS, self.members);
  visit(CF_TABLE_FIELDS, self.fields);
  visit(CF_TABLE_PINS, self.pins);
  visit(CF_TABLE_RUNS, self.runs);
  visit(CF_TABLE_TERMS, self.terms);
  visit(CF_TABLE_USES, self.uses);
  visit(CF_TABLE_SITES, self.sites);
  visit(CF_TABLE_TRACED_FUNCTIONS, self.tracedFunctions);
  visit(CF_TABLE_FACTS, self.facts);
  visit(CF_TABLE_EDIT_LIMITS, self.editLimits);
  visit(CF_TABLE_EXPORTS, self.exports);
}

UnitTables UnitTables::parse(StringRef bytes) {
  cf_abi_tables header;
  memcpy(&header, bytes.data(), sizeof header);
  UnitTables unit;
  unit.counterCount = header.counter_count;
  unit.directory = header.directory;
  unit.mainFile = header.main_file;
  forEachTable(unit, [&](cf_abi_table_kind kind, auto &table) {
    table.resize(header.tables[kind].count);
    std::copy_n(bytes.data() + header.tables[kind].offset_bytes, table.size() * sizeof table[0],
                reinterpret_cast<char *>(table.data()));
  });
  return unit;
}

std::string UnitTables::serialize() const {
  cf_abi_tables header{};
  header.size_bytes = sizeof header;
  forEachTable(*this, [&](cf_abi_table_kind kind, const auto &table) {
    header.tables[kind] = {header.size_bytes, uint32_t(table.size()), sizeof table[0], 0};
    header.size_bytes += table.size() * sizeof table[0];
  });
  header.counter_count = counterCount;
  header.directory = directory;
  header.main_file = mainFile;
  std::string bytes;
  bytes.reserve(header.size_bytes);
  bytes.append(reinterpret_cast<const char *>(&header), sizeof header);
  forEachTable(*this, [&](cf_abi_table_kind, const auto &table) {
    bytes.append(reinterpret_cast<const char *>(table.data()), table.size() * sizeof table[0]);
  });
  return bytes;
}

cf_abi_string UnitTables::addString(StringRef text) {
  if (text.empty())
    return 0;
  auto [entry, isNew] = stringOffsets.try_emplace(text, strings.size());
  if (isNew) {
    strings.insert(strings.end(), text.begin(), text.end());
    strings.push_back('\0');
  }
  return entry->second;
}

uint32_t UnitTables::addPlace(StringRef file, StringRef function, uint32_t line) {
  cf_abi_place place = {addString(file), addString(function), line};
  auto [entry, isNew] = placeIndices.try_emplace({place.file, place.function, line}, places.size());
  if (isNew)
    places.push_back(place);
  return entry->second;
}

uint32_t UnitTables::copyPlace(const UnitTables &source, uint32_t place) {
  const cf_abi_place &entry = source.places[place];
  return addPlace(source.string(entry.file), source.string(entry.function), entry.line);
}

uint32_t UnitTables::copyStruct(const UnitTables &source, uint32_t structIndex) {
  auto [entry, isNew] = copiedStructs.try_emplace(structIndex, structs.size());
  if (isNew) {
    cf_abi_struct &copy = structs.emplace_back(source.structs[structIndex]);
    copy.place = copyPlace(source, copy.place);
  }
  return entry->second;
}

void UnitTables::copyUnitFacts(const UnitTables &source) {
  directory = addString(source.string(source.directory));
  mainFile = addString(source.string(source.mainFile));
  for (cf_abi_pin limit : source.editLimits) {
    limit.reason = addString(source.string(limit.reason));
    limit.place = copyPlace(source, limit.place);
    editLimits.push_back(limit);
  }
  for (const cf_abi_export &symbol : source.exports)
    exports.push_back(
        {symbol.struct_id, addString(source.string(symbol.name)), copyPlace(source, symbol.place)});
}

} // namespace cachefrag

#include "unit_tables.h"

#include "support/numbers.h"

#include "llvm/ADT/ArrayRef.h"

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
  std::string bytes(sizeof header, '\0');
  forEachTable(*this, [&](cf_abi_table_kind kind, const auto &table) {
    header.tables[kind] = {uint32_t(bytes.size()), uint32_t(table.size()), sizeof table[0], 0};
    bytes.append(reinterpret_cast<const char *>(table.data()), table.size() * sizeof table[0]);
    bytes.resize(cf_round_up(bytes.size(), alignof(cf_abi_tables)));
  });
  header.size_bytes = bytes.size();
  header.table_count = CF_TABLE_COUNT;
  header.counter_count = counterCount;
  header.directory = directory;
  header.main_file = mainFile;
  memcpy(bytes.data(), &header, sizeof header);
  header.hash = cf_hash_bytes(bytes.data() + sizeof header.hash, bytes.size() - sizeof header.hash);
  memcpy(bytes.data(), &header, sizeof header);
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
  if (!isNew)
    return entry->second;
  const cf_abi_struct &original = source.structs[structIndex];
  cf_abi_struct &copy = structs.emplace_back(original);
  copy.name = addString(source.string(original.name));
  copy.place = copyPlace(source, original.place);
  copy.first_member = members.size();
  copy.first_field = fields.size();
  for (cf_abi_member member :
       ArrayRef(source.members).slice(original.first_member, original.member_count)) {
    member.name = addString(source.string(member.name));
    members.push_back(member);
  }
  for (cf_abi_field field :
       ArrayRef(source.fields).slice(original.first_field, original.field_count)) {
    field.name = addString(source.string(field.name));
    field.type = addString(source.string(field.type));
    fields.push_back(field);
  }
  return entry->second;
}

void UnitTables::copyUnitFacts(const UnitTables &source) {
  directory = addString(source.string(source.directory));
  mainFile = addString(source.string(source.mainFile));
  for (cf_abi_string argument : source.arguments)
    arguments.push_back(addString(source.string(argument)));
  for (cf_abi_source file : source.sources) {
    file.path = addString(source.string(file.path));
    sources.push_back(file);
  }
  facts = source.facts;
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

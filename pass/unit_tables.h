// The tables of cachefrag_abi.h while they are built. The frontend fills one set and hands it to
// the LLVM passes, which copy what survives optimisation into another. table_packing.h makes what
// the object file holds from both.
#ifndef CF_PASS_UNIT_TABLES_H
#define CF_PASS_UNIT_TABLES_H

#include "cachefrag_abi.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"

#include <string>
#include <tuple>
#include <vector>

namespace cachefrag {

class UnitTables {
public:
  // For the handoff.
  static UnitTables parse(llvm::StringRef bytes);
  std::string serialize() const;

  cf_abi_string addString(llvm::StringRef text);
  llvm::StringRef string(cf_abi_string offset) const { return &strings[offset]; }
  uint32_t addPlace(llvm::StringRef file, llvm::StringRef function, uint32_t line);

  // These return the entry's index here. All calls on one object must name the same source.
  uint32_t copyPlace(const UnitTables &source, uint32_t place);
  // Its name, members and fields stay in the source, and the copy refers to them there.
  uint32_t copyStruct(const UnitTables &source, uint32_t structIndex);

  // Copies what holds however the unit is optimised: its directory and main file, its edit
  // limits and its exports.
  void copyUnitFacts(const UnitTables &source);

  uint32_t counterCount = 0;
  cf_abi_string directory = 0;
  cf_abi_string mainFile = 0;
  std::vector<char> strings = {'\0'}; // only addString adds to it
  std::vector<cf_abi_string> arguments;
  std::vector<cf_abi_source> sources;
  std::vector<cf_abi_place> places;
  std::vector<cf_abi_struct> structs;
  std::vector<cf_abi_member> members;
  std::vector<cf_abi_field> fields;
  std::vector<cf_abi_pin> pins;
  std::vector<cf_abi_run> runs;
  std::vector<cf_abi_term> terms;
  std::vector<cf_abi_use> uses;
  std::vector<cf_abi_site> sites;
  std::vector<uint64_t> tracedFunctions;
  std::vector<uint8_t> facts;
  std::vector<cf_abi_pin> editLimits;
  std::vector<cf_abi_export> exports;

private:
  template <typename Self, typename Visitor> static void forEachTable(Self &self, Visitor visit);

  llvm::StringMap<cf_abi_string> stringOffsets;
  llvm::DenseMap<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> placeIndices;
  llvm::DenseMap<uint32_t, uint32_t> copiedStructs;
};

} // namespace cachefrag

#endif

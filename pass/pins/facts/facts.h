// Writes the rows of cachefrag_facts.h.
//
// In: declarations, places and operands. Out: the unit's facts as bytes. Strings, symbols and types
// get their rows when they are first asked for, so a unit describes only what its facts mention.
//
// The other folders of pass/pins also share code.h, which finds the code to look at, and types.h.
#ifndef CF_PASS_PINS_FACTS_FACTS_H
#define CF_PASS_PINS_FACTS_FACTS_H

#include "cachefrag_facts.h"
#include "pins/facts/types.h"
#include "records/record_description.h"
#include "llvm/ADT/StringMap.h"

#include <map>

namespace cachefrag::pins {

class FactWriter {
public:
  explicit FactWriter(const clang::ASTContext &context) : context(context) {}

  // The row's place is that of the last `at`.
  void at(clang::SourceLocation location) { wantedLocation = location; }
  void add(unsigned kind, llvm::ArrayRef<uint64_t> operands);
  // Saves the bytes of a place, for a row whose place is never shown.
  void addWithoutPlace(unsigned kind, llvm::ArrayRef<uint64_t> operands);

  uint32_t string(llvm::StringRef text);
  uint32_t symbol(const clang::FunctionDecl *function);
  // For what is no function, and yet is defined by some unit or else cannot be seen.
  uint32_t symbol(uint64_t key, unsigned flags, llvm::StringRef name);
  // With its layout, if the unit defines it.
  uint32_t type(const clang::RecordDecl *record);
  // Without it: for a struct that matters only if some unit uses its members.
  uint32_t typeByName(const clang::RecordDecl *record);

  // What names a function, a global variable or a field in every unit; 0 if it is this unit's own.
  uint64_t key(const clang::ValueDecl *declaration);
  static uint64_t key(llvm::StringRef text);
  // For CF_FACT_MEMBER. Signed and unsigned integers have the same.
  uint32_t typeHash(clang::QualType type);
  // The member of its owning record that is the field, or holds it anonymously.
  uint32_t memberIndex(const clang::FieldDecl *field);

  // Adds a CF_FACT_PIN on members of the fields' owning record. A null `first` is the first member.
  void pin(cf_pin_kind kind, const clang::FieldDecl *first, const clang::FieldDecl *last,
           const llvm::Twine &reason, clang::SourceLocation location, unsigned flags = 0);
  // The same for all members; `kind` is CF_PIN_PREFIX or CF_PIN_SIZE.
  void pinAll(cf_pin_kind kind, const clang::RecordDecl *record, const llvm::Twine &reason,
              clang::SourceLocation location, unsigned flags = 0);

  std::string finish() const { return names + rows; }

  const clang::ASTContext &context;

private:
  const RecordDescription &describe(const clang::RecordDecl *record);
  void addPlace();

  std::string names; // the rows of strings, symbols and types
  std::string rows;
  clang::SourceLocation wantedLocation, writtenLocation;
  uint32_t writtenFile = 0, writtenLine = 0;
  uint32_t typeCount = 0, symbolCount = 0;
  llvm::StringMap<uint32_t> strings;
  llvm::DenseMap<const char *, uint32_t> files;
  llvm::DenseMap<const clang::Decl *, uint32_t> symbols, types, namedTypes;
  llvm::DenseMap<const clang::Type *, uint32_t> typeHashes;
  std::map<const clang::RecordDecl *, RecordDescription> descriptions;
};

// Whether this unit has the function's body, and its facts stand for every call of it.
bool isAnalysed(const clang::FunctionDecl *function);
// Whether other units call that body by its name alone, whatever types they declare it with.
bool isCDefinition(const clang::FunctionDecl *function);

} // namespace cachefrag::pins

#endif

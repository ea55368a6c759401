// What it means for an address to change its type, or to have a number added to it.
#ifndef CF_PASS_PINS_FLOWS_CONVERSIONS_H
#define CF_PASS_PINS_FLOWS_CONVERSIONS_H

#include "pins/flows/nodes.h"

namespace cachefrag::pins {

// A value, with what its expression tells of it.
struct Operand {
  Value value;
  clang::QualType type;
  const clang::Expr *expression = nullptr; // null for one that no code spells out
};

class Conversions {
public:
  explicit Conversions(Nodes &nodes) : nodes(nodes), context(nodes.facts.context) {}

  void startFunction(const clang::FunctionDecl *function);

  // `passedBytes` is a size that a call is given together with the address. `stepsBack` says that
  // the result only serves to reach the object before it.
  Value convert(const Operand &from, clang::QualType type, uint64_t passedBytes = 0,
                bool stepsBack = false);
  // The memory there is read as one value of the type.
  void useAs(const Value &address, clang::QualType type, unsigned flags = 0);
  // To void *, where it points to a struct.
  Value erase(const Operand &from);
  // Pointer arithmetic; `elementBytes` is 1 for an address that is kept as a number. A step
  // that may be repeated, as in `p += 8`, has no constant distance.
  Value move(const Value &pointer, const Operand &distance, bool subtracts, uint64_t elementBytes,
             bool mayRepeat = false);

  // Whether the function gives a new value to all of an object of this struct, or of any if null.
  bool renews(const clang::RecordDecl *record);

private:
  Value enterStruct(const Operand &from, const Carrier &source, const Carrier &target, Value value,
                    unsigned flags);
  Value leaveStruct(const Operand &from, const Carrier &source, const Carrier &target,
                    uint64_t passedBytes);
  void useAsLinks(const Operand &from, const Carrier &source);
  Value eraseBytes(Value address);
  Value eraseScalar(const Operand &from, clang::QualType scalar);
  unsigned addSizeOfResult(const clang::CallExpr *call, const clang::RecordDecl *record,
                           Value &value);
  void addFixedDistance(const clang::Expr *address, const clang::RecordDecl *target);

  Nodes &nodes;
  const clang::ASTContext &context;
  const clang::FunctionDecl *function = nullptr;
  std::optional<llvm::DenseSet<const clang::RecordDecl *>> renewed;
};

} // namespace cachefrag::pins

#endif

// Pins for structs that are handled as bytes or as arrays: sent, hashed, compared, copied in part,
// or walked with a pointer.
#ifndef CF_PASS_FRONTEND_PINS_BYTE_USES_H
#define CF_PASS_FRONTEND_PINS_BYTE_USES_H

#include "frontend/pins/pin_set.h"
#include "frontend/pins/pointer_flow.h"

#include <functional>

namespace cachefrag::old_pins {

class ByteRules {
public:
  ByteRules(PinSet &pins, PointerFlow &flow) : pins(pins), layouts(pins.layouts), flow(flow) {}

  void visitStatement(const clang::Stmt *statement, const Position &position);
  void visitCall(const Call &call, const Position &position);
  // Call it once the flow is solved.
  void finish();

private:
  // How many bytes a call covers.
  struct Extent {
    std::optional<uint64_t> bits;
    bool followsFields = false; // it is computed from offsets, which have their own pins
  };

  // Runs the rule on each of the pointer's origins, once they are known.
  void forOrigins(Pointer pointer, std::function<void(const Origin &)> rule);
  Extent extentOf(const clang::Expr *size) const;
  Extent transferredExtent(const Call &call, size_t index) const;

  void visitTransfer(const Call &call);
  void visitExposure(Pointer pointer, const Extent &extent, llvm::StringRef function,
                     clang::SourceLocation location);
  void visitOtherCall(const Call &call);
  void visitUnseenArgument(const Call &call, size_t index, const Pointer &pointer);
  void visitConversion(const Call &call);
  void visitPair(const Pointer &left, const Pointer &right, const Extent &extent,
                 llvm::StringRef function, clang::SourceLocation location);
  void visitPart(const Pointer &pointer, const Extent &extent, llvm::StringRef function,
                 clang::SourceLocation location);
  void visitAccess(const clang::Expr *lvalue, const Position &position);
  void visitStep(const clang::Expr *base, const clang::Expr *distance, bool isBackward,
                 clang::SourceLocation location);
  void visitAssembly(const clang::AsmStmt *assembly);

  void pinAgainst(const Origin &object, llvm::ArrayRef<Origin> others, const Extent &extent,
                  llvm::StringRef function, clang::SourceLocation location);
  void pinNeighbours(const clang::FieldDecl *field, std::optional<int64_t> steps,
                     clang::SourceLocation location);

  PinSet &pins;
  Layouts &layouts;
  PointerFlow &flow;
  std::vector<std::function<void()>> deferred;
};

} // namespace cachefrag::old_pins

#endif

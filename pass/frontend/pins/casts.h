// Pins for pointer casts, also those that pass through void *, char * or an integer.
#ifndef CF_PASS_FRONTEND_PINS_CASTS_H
#define CF_PASS_FRONTEND_PINS_CASTS_H

#include "frontend/pins/pin_set.h"
#include "frontend/pins/pointer_flow.h"

namespace cachefrag::old_pins {

class CastRules {
public:
  CastRules(PinSet &pins, const PointerFlow &flow)
      : pins(pins), layouts(pins.layouts), flow(flow) {}

  void visitStatement(const clang::Stmt *statement, const Position &position);
  // Call it once the flow is solved.
  void finish();

private:
  // What first happens to the object that a cast gives.
  enum class FirstUse { Unknown, Read, Written, Returned };

  struct Cast {
    Pointer operand;
    clang::QualType target;
    clang::SourceLocation location;
    FirstUse use = FirstUse::Unknown;
    bool isDereferenced = false;
    const clang::FieldDecl *accessed = nullptr; // `((T *)p)->accessed`
  };

  static FirstUse useOf(const clang::Stmt *pointer, const Position &position);
  void visitCast(const clang::CastExpr *cast, const Position &position);
  void pinStructCast(const Cast &cast);
  void pinScalarCast(const Cast &cast);
  void pinBetweenStructs(const Cast &cast, const Origin &origin);
  void pinIncomplete(clang::QualType complete, clang::QualType incomplete, bool isForward,
                     clang::SourceLocation location);
  void pinFromMember(const Cast &cast, const clang::FieldDecl *field);
  void pinFromBuffer(const Cast &cast, const Origin &origin);

  PinSet &pins;
  Layouts &layouts;
  const PointerFlow &flow;
  std::vector<Cast> casts;
  llvm::DenseMap<const clang::ValueDecl *, size_t> awaitingUse; // indices into `casts`
  llvm::DenseSet<std::pair<const clang::Decl *, const clang::Decl *>> conversions;
};

} // namespace cachefrag::old_pins

#endif

// Pins for the places where C++ gives meaning to the order in which members are declared.
#ifndef CF_PASS_FRONTEND_PINS_MEMBER_ORDER_H
#define CF_PASS_FRONTEND_PINS_MEMBER_ORDER_H

#include "frontend/pins/effects.h"
#include "frontend/pins/pin_set.h"

namespace cachefrag::old_pins {

class MemberOrderRules {
public:
  explicit MemberOrderRules(PinSet &pins)
      : pins(pins), layouts(pins.layouts), finder(pins.layouts) {}

  void visitDeclaration(const clang::Decl *declaration);
  void visitCall(const Call &call);

private:
  struct Initializer {
    const clang::FieldDecl *field;
    const clang::Expr *value;
    clang::SourceLocation location;
  };

  void pinInitializers(llvm::ArrayRef<Initializer> initializers);
  void pinUseOfMembers(const Initializer &initializer, const Effects &effects);
  void pinDestruction(const clang::CXXRecordDecl *record);

  PinSet &pins;
  Layouts &layouts;
  EffectFinder finder;
};

} // namespace cachefrag::old_pins

#endif

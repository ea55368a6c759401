// Collects pins, and turns demands on bytes into demands on members.
#ifndef CF_PASS_FRONTEND_PINS_PIN_SET_H
#define CF_PASS_FRONTEND_PINS_PIN_SET_H

#include "frontend/pins/layout.h"
#include "frontend/pins/pins.h"

#include <set>
#include <tuple>

namespace cachefrag::old_pins {

struct Cause {
  std::string reason;
  clang::SourceLocation location;
};

class PinSet {
public:
  explicit PinSet(const clang::ASTContext &context) : layouts(context) {}

  // Every byte keeps its meaning, in embedded structs too.
  void keepWhole(clang::QualType type, const Cause &cause);
  // The same for the first bits. An embedded struct stays free to change where `twin`, the type
  // that is laid over this one, holds the same struct in the same place.
  void keepStart(clang::QualType type, uint64_t bits, const Cause &cause,
                 clang::QualType twin = {});
  // The members that overlap the first bits stay there. Only one that is cut keeps its own start.
  void keepFront(clang::QualType type, uint64_t bits, const Cause &cause);
  // The members that overlap these bits stay together.
  void keepSpan(const clang::RecordDecl *record, uint64_t beginBits, uint64_t endBits,
                const Cause &cause);

  // These leave embedded structs free.
  void keepMembers(const clang::RecordDecl *record, const Cause &cause);
  void keepThrough(const clang::FieldDecl *field, const Cause &cause);
  void keepOrder(const clang::FieldDecl *first, const clang::FieldDecl *second, const Cause &cause);
  void keepLast(const clang::FieldDecl *field, const Cause &cause);
  void keepSides(const clang::FieldDecl *field, const Cause &cause);

  // A struct of a system header gets this pin and no other.
  void keepIfInSystemHeader(const clang::RecordDecl *record);

  std::vector<Pin> take();

  Layouts layouts;

private:
  void keepStartAt(clang::QualType type, uint64_t bits, const Cause &cause, clang::QualType twin,
                   uint64_t twinOffsetBits);
  void add(const clang::RecordDecl *record, cf_pin_kind kind, const clang::FieldDecl *first,
           const clang::FieldDecl *last, const Cause &cause);

  std::vector<Pin> pins;
  std::set<std::tuple<const void *, cf_pin_kind, const void *, const void *>> added;
  llvm::DenseSet<const clang::RecordDecl *> wholeRecords;
};

} // namespace cachefrag::old_pins

#endif

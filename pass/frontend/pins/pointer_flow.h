// Follows pointers that have lost their struct's type (void *, char *, float *, uintptr_t) through
// the unit's variables, parameters, results and fields, without regard to the order of statements.
#ifndef CF_PASS_FRONTEND_PINS_POINTER_FLOW_H
#define CF_PASS_FRONTEND_PINS_POINTER_FLOW_H

#include "frontend/pins/calls.h"
#include "frontend/pins/walker.h"

#include <deque>

namespace cachefrag::old_pins {

// One thing that a pointer may point at.
struct Origin {
  enum Kind : uint8_t {
    Object,    // a record of `type`, which may be incomplete
    Member,    // `field`
    Scalars,   // one or more of `type`
    Bytes,     // a buffer of characters
    Outside,   // bytes that `function` moves into or out of the process
    Inspected, // bytes that the unit reads one by one
    Elsewhere, // a place found from an object by its size or a field's offset
  };
  enum Flag : uint8_t {
    Passed = 1 << 0,    // it came through a parameter, which other calls give other values
    Stored = 1 << 1,    // it came through a field, a global or a result
    Displaced = 1 << 2, // it points some way in
    Sized = 1 << 3,     // it was passed beside its size
    Given = 1 << 4,     // bytes that have a content already: constant or initialised
    Foreign = 1 << 5,   // bytes that a caller in another unit may supply
  };

  Kind kind;
  uint8_t flags = 0;
  clang::QualType type = {};
  const clang::FieldDecl *field = nullptr;
  llvm::StringRef function = {};
  clang::SourceLocation location = {};

  bool has(unsigned anyFlags) const { return flags & anyFlags; }
};

// What happens to a pointer on its way.
enum Change : uint8_t {
  Displace = 1 << 0, // by an unknown number of bytes
  Leave = 1 << 1,    // by a struct's size or a field's offset
  Stride = 1 << 2,   // to a slot of a pool or back to a header: the bytes there are not text
  Settle = 1 << 3,   // given a type: if it was displaced, it now points at something else
  Pass = 1 << 4,
  Store = 1 << 5,
  Measure = 1 << 6,
};

// An expression's value: what it points at itself, and the variables whose values it takes.
struct Pointer {
  struct Source {
    const clang::ValueDecl *declaration;
    uint8_t changes;
  };

  llvm::SmallVector<Origin, 2> origins;
  llvm::SmallVector<Source, 1> sources;

  bool empty() const { return origins.empty() && sources.empty(); }
  Pointer &change(unsigned changes);
  Pointer &add(const Pointer &other);
};

Pointer evaluatePointer(const Layouts &layouts, const clang::Expr *expression);
Pointer evaluateAddress(const Layouts &layouts, const clang::Expr *lvalue);
// The argument at `index`, marked if the call also takes the size of what it points at.
Pointer evaluateArgument(const Layouts &layouts, const Call &call, size_t index);
// `(int *)&items[count]`: what is cast lies behind an array of structs, not in it.
bool carvesAfterArray(const clang::CastExpr *cast);
// Whether values of the variable, field or function are followed.
bool isFollowed(const Layouts &layouts, const clang::ValueDecl *declaration);

class PointerFlow {
public:
  explicit PointerFlow(Layouts &layouts) : layouts(layouts) {}

  void visitDeclaration(const clang::Decl *declaration);
  void visitStatement(const clang::Stmt *statement, const Position &position);
  void visitCall(const Call &call);
  // Gives the origin to every buffer that the pointer may have been taken from.
  void markBuffers(const Pointer &pointer, const Origin &origin);

  void solve();
  // Valid after solve().
  llvm::SmallVector<Origin> originsOf(const Pointer &pointer) const;

private:
  struct Node;
  struct Edge {
    Node *node;
    uint8_t changes;
  };
  struct Node {
    bool isResult = false;
    bool isShared = false; // a field or a global that holds a pointer
    std::vector<Edge> targets, sources;
    std::vector<Origin> origins;
  };

  Node &nodeOf(const clang::ValueDecl *declaration);
  void assign(const clang::ValueDecl *target, const clang::Expr *value);
  void connectCallback(const Call &call);
  void connect(const clang::ValueDecl *target, Pointer value);
  bool addOrigin(Node &node, const Origin &origin);

  Layouts &layouts;
  std::deque<Node> nodes;
  llvm::DenseMap<const clang::Decl *, Node *> nodesByDeclaration;
  llvm::DenseSet<std::tuple<const Node *, const void *, unsigned>> known;
  std::vector<std::pair<Node *, Origin>> marks;
  std::deque<std::pair<Node *, Origin>> pending;
};

} // namespace cachefrag::old_pins

#endif

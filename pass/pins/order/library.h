// What the functions of the C and C++ libraries do. They change only what their parameters' types
// allow, but for the exceptions that are listed here. The program's own code that a template runs,
// such as an element's constructor, is found in the template's instances.
#ifndef CF_PASS_PINS_ORDER_LIBRARY_H
#define CF_PASS_PINS_ORDER_LIBRARY_H

#include "cachefrag_order_facts.h"
#include "pins/order/calls.h"

#include <map>

namespace cachefrag::pins {

// Also a trivial constructor or assignment.
bool isLibrary(const clang::FunctionDecl *function);
bool allocatesMemory(const clang::FunctionDecl *function);
bool freesMemory(const clang::FunctionDecl *function);

// A pointer, or a library class that acts as one, such as an iterator or a string_view.
bool isPointerLike(clang::QualType type);
bool isStream(clang::QualType type);
// A library class whose type does not say what it will destroy, as with shared_ptr.
bool hidesContent(const clang::CXXRecordDecl *record);
// Null unless the record is an instance of a template whose first argument is a type.
clang::QualType firstTypeArgument(const clang::RecordDecl *record);

// What a library function does besides using its arguments.
cf_effects hiddenEffects(const Invocation &call);
// Whether it may change an argument that it takes by reference, and what one points to.
bool changesArgument(const Invocation &call, size_t index);
bool changesPointee(const Invocation &call, size_t index);
// Whether it may pass the argument on by reference, to a constructor that keeps it.
bool forwardsArgument(const Invocation &call, size_t index);

class LibraryCallees {
public:
  // What the library function comes to call that is the program's own, or has hidden effects.
  const std::vector<Invocation> &of(const clang::FunctionDecl *function);

private:
  const std::vector<Invocation> &directlyOf(const clang::FunctionDecl *function);

  std::map<const clang::FunctionDecl *, std::vector<Invocation>> direct, all;
};

} // namespace cachefrag::pins

#endif

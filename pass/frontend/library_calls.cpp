#include "frontend/library_calls.h"

#include "clang/AST/DeclCXX.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/Version.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace cachefrag {

static StringRef plainName(const NamedDecl *declaration) {
  return declaration->getIdentifier() ? declaration->getName() : "";
}

static UseKinds effectOfAtomicNamed(StringRef name) {
  if (name.contains("load") || name == "test" || name.contains("wait"))
    return Load;
  if (name.contains("store") || name.contains("clear") || name.contains("lock_release") ||
      name.ends_with("init"))
    return Store;
  if (name.contains("lock_free") || name.contains("notify"))
    return Escape;
  return Load | Store;
}

// Goes by name, since -fno-builtin and _FORTIFY_SOURCE both hide that these are builtins.
CallEffects effectsOfFunction(const FunctionDecl *function) {
  StringRef name = plainName(function);
  bool isStandard = function->isInStdNamespace();
  if (name.starts_with("__sync_") || name.starts_with("__atomic_") ||
      (isStandard && name.starts_with("atomic_")))
    return {{effectOfAtomicNamed(name), Escape}, std::nullopt};
  if (!isStandard && !function->isExternC() && !function->getBuiltinID())
    return {};
  name.consume_front("__builtin_");
  name.consume_front("__");
  name.consume_back("_chk");
  name.consume_back("_inline");
  if (name == "memcpy" || name == "memmove" || name == "mempcpy")
    return {{Store, Load}, 2};
  return llvm::StringSwitch<CallEffects>(name)
      .Case("memset", {{Store, Escape}, 2})
      .Case("memcmp", {{Load, Load}, 2})
      .Case("bcmp", {{Load, Load}, 2})
      .Case("bcopy", {{Load, Store}, 2})
      .Case("bzero", {{Store, Escape}, 1})
      .Case("explicit_bzero", {{Store, Escape}, 1})
      .Default({});
}

UseKinds effectOfMethod(const CXXMethodDecl *method) {
  if (copiesWholeObject(method))
    return Store;
  const CXXRecordDecl *owner = method->getParent();
  if (!owner->isInStdNamespace() || !plainName(owner).ltrim('_').starts_with("atomic") ||
      plainName(owner).contains("ref") || isa<CXXDestructorDecl>(method))
    return Escape;
  if (isa<CXXConversionDecl>(method))
    return Load;
  return method->getOverloadedOperator() == OO_Equal ? Store
                                                     : effectOfAtomicNamed(plainName(method));
}

UseKinds effectOfAtomic(const AtomicExpr *operation) {
  switch (operation->getOp()) {
  case AtomicExpr::AO__c11_atomic_load:
  case AtomicExpr::AO__atomic_load:
  case AtomicExpr::AO__atomic_load_n:
    return Load;
  case AtomicExpr::AO__c11_atomic_init:
  case AtomicExpr::AO__c11_atomic_store:
  case AtomicExpr::AO__atomic_store:
  case AtomicExpr::AO__atomic_store_n:
#if CLANG_VERSION_MAJOR >= 20
  case AtomicExpr::AO__atomic_clear:
#endif
    return Store;
  default:
    return Load | Store;
  }
}

bool copiesWholeObject(const FunctionDecl *function) {
  const auto *method = dyn_cast<CXXMethodDecl>(function);
  if (!method || !method->isDefaulted())
    return false;
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(method))
    return constructor->isCopyOrMoveConstructor();
  return method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator();
}

bool onlyInspectsArguments(const FunctionDecl *function) {
  switch (function->getBuiltinID()) {
  case Builtin::BI__builtin_constant_p:
  case Builtin::BI__builtin_object_size:
  case Builtin::BI__builtin_dynamic_object_size:
  case Builtin::BI__builtin_classify_type:
  case Builtin::BI__builtin_assume:
#if CLANG_VERSION_MAJOR >= 20
  case Builtin::BI__builtin_counted_by_ref:
#endif
    return true;
  default:
    return false;
  }
}

} // namespace cachefrag

// The differences between the supported versions of Clang's API.
#ifndef CF_PASS_RECORDS_CLANG_VERSIONS_H
#define CF_PASS_RECORDS_CLANG_VERSIONS_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/Decl.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/CodeGenOptions.h"
#include "clang/Basic/Version.h"

namespace cachefrag {

inline unsigned bitWidth(const clang::FieldDecl *field) {
#if CLANG_VERSION_MAJOR >= 20
  return field->getBitWidthValue();
#else
  return field->getBitWidthValue(field->getASTContext());
#endif
}

inline bool isPureVirtual(const clang::FunctionDecl *function) {
#if CLANG_VERSION_MAJOR >= 18
  return function->isPureVirtual();
#else
  return function->isPure();
#endif
}

inline std::string assemblyText(const clang::GCCAsmStmt *assembly) {
#if CLANG_VERSION_MAJOR >= 21
  return assembly->getAsmString();
#else
  return assembly->getAsmString()->getString().str();
#endif
}

inline bool isOpenMPDevice(const clang::LangOptions &language) {
#if CLANG_VERSION_MAJOR >= 17
  return language.OpenMPIsTargetDevice;
#else
  return language.OpenMPIsDevice;
#endif
}

// Whether the compile that generates code also writes a C++ module's interface.
template <typename FrontendOptions>
bool hasModuleOutput([[maybe_unused]] FrontendOptions &options) {
#if CLANG_VERSION_MAJOR >= 19
  return !options.ModuleOutputPath.empty();
#else
  return false;
#endif
}

// This refinement of debug information is slow on functions with two bodies.
// Clang 16 does not turn it on by itself.
inline void skipAssignmentTracking([[maybe_unused]] clang::CodeGenOptions &options) {
#if CLANG_VERSION_MAJOR >= 17
  using Mode = clang::CodeGenOptions::AssignmentTrackingOpts;
  if (options.getAssignmentTrackingMode() == Mode::Enabled)
    options.setAssignmentTrackingMode(Mode::Disabled);
#endif
}

inline clang::StringLiteral *stringLiteral(const clang::ASTContext &context, llvm::StringRef text) {
#if CLANG_VERSION_MAJOR >= 18
  auto kind = clang::StringLiteralKind::Ordinary;
#else
  auto kind = clang::StringLiteral::Ordinary;
#endif
  return clang::StringLiteral::Create(
      context, text, kind, false, context.getStringLiteralArrayType(context.CharTy, text.size()),
      clang::SourceLocation());
}

} // namespace cachefrag

#endif

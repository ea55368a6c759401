// The Clang half of the plugin. It marks each function just before Clang generates code for it, and
// restores it afterwards, so that the rest of the frontend only ever sees the user's own AST.
#include "frontend/use_marker.h"
#include "handoff.h"
#include "pins/collect_facts.h"
#include "records/clang_versions.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "llvm/Support/Base64.h"

using namespace clang;

namespace cachefrag {
namespace {

bool goesStraightToCodeGen(const CompilerInstance &compiler) {
  const CodeGenOptions &options = compiler.getCodeGenOpts();
  return !options.PrepareForLTO && options.getEmbedBitcode() == CodeGenOptions::Embed_Off &&
         llvm::is_contained({frontend::EmitAssembly, frontend::EmitObj},
                            compiler.getFrontendOpts().ProgramAction);
}

// Clang keeps the AST while it optimises if any plugin runs after code generation, as ours does.
// Ours is done with it by then, but another's may not be.
bool mayFreeAST(const CompilerInstance &compiler) {
  return compiler.getCodeGenOpts().ClearASTBeforeBackend &&
         llvm::all_of(FrontendPluginRegistry::entries(),
                      [](const auto &plugin) { return plugin.getName().starts_with("cachefrag"); });
}

// The driver's remark has turned on source lines by now. If it stayed, every pass would compose
// its remarks for nobody.
void dropDriversRemark(CodeGenOptions &options) {
  if (StringRef(options.OptimizationRemark.Pattern).starts_with("cachefrag-"))
    options.OptimizationRemark = {};
}

class MarkingConsumer : public ASTConsumer {
public:
  // The one of the unit being compiled, for the consumer that runs after code generation.
  static inline MarkingConsumer *current = nullptr;

  MarkingConsumer(CompilerInstance &compiler, bool samples,
                  std::unique_ptr<llvm::SpecialCaseList> ignored)
      : compiler(compiler), context(compiler.getASTContext()), samples(samples),
        writesModule(hasModuleOutput(compiler.getFrontendOpts())), freesAST(mayFreeAST(compiler)),
        ignoreList(context, std::move(ignored)),
        catalogue(compiler, ignoreList, samples && !writesModule) {
    current = this;
  }

  // Clang emits at once what it must; all else waits for the end of the unit.
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *declaration : group)
      markWithin(declaration, /*onlyIfEmittedNow=*/true);
    return true;
  }

  void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override {
    markWithin(variable, /*onlyIfEmittedNow=*/true);
  }

  void HandleTranslationUnit(ASTContext & /*context*/) override {
    if (compiler.getDiagnostics().hasErrorOccurred())
      return;
    restore();
    // Laying out a struct that the program itself never needs laid out may warn, as with -Wpadded.
    DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
    bool wasSuppressed = diagnostics.getSuppressAllDiagnostics();
    diagnostics.setSuppressAllDiagnostics(true);
    std::string facts = collectFacts(context);
    markWithin(context.getTranslationUnitDecl(), /*onlyIfEmittedNow=*/false);
    current = nullptr;
    std::string tables = catalogue.finish(facts).serialize();
    diagnostics.setSuppressAllDiagnostics(wasSuppressed);
    handOver(std::move(tables));
    compiler.getCodeGenOpts().ClearASTBeforeBackend = freesAST;
  }

  void restore() {
    if (builder)
      builder->undo();
    visited.clear();
  }

private:
  void markWithin(Decl *root, bool onlyIfEmittedNow) {
    if (compiler.getDiagnostics().hasErrorOccurred())
      return;
    if (!builder) // the builtin types do not exist yet when the consumer is made
      builder.emplace(context);
    std::vector<Decl *> pending = {root};
    while (!pending.empty()) {
      Decl *declaration = pending.back();
      pending.pop_back();
      if (!declaration || !visited.insert(declaration).second)
        continue;
      if (hasCode(declaration) && (!onlyIfEmittedNow || context.DeclMustBeEmitted(declaration)))
        llvm::append_range(pending, mark(cast<DeclaratorDecl>(declaration)));
      if (!onlyIfEmittedNow || isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(declaration))
        appendNested(declaration, pending);
    }
  }

  static void appendNested(Decl *declaration, std::vector<Decl *> &pending) {
    auto appendInstances = [&](auto *pattern) {
      for (Decl *instance : pattern->specializations())
        llvm::append_range(pending, instance->redecls());
    };
    if (auto *function = dyn_cast<FunctionTemplateDecl>(declaration))
      appendInstances(function);
    else if (auto *record = dyn_cast<ClassTemplateDecl>(declaration))
      appendInstances(record);
    else if (auto *variable = dyn_cast<VarTemplateDecl>(declaration))
      appendInstances(variable);
    else if (auto *befriended = dyn_cast<FriendDecl>(declaration))
      pending.push_back(befriended->getFriendDecl());
    else if (auto *scope = dyn_cast<DeclContext>(declaration);
             scope && !scope->isDependentContext())
      llvm::append_range(pending, scope->decls());
  }

  bool hasCode(const Decl *declaration) const {
    if (!isa<FunctionDecl, VarDecl>(declaration) || declaration->isTemplated())
      return false;
    if (const auto *variable = dyn_cast<VarDecl>(declaration))
      return context.getLangOpts().CPlusPlus && variable->isFileVarDecl() && variable->hasInit();
    const auto *function = cast<FunctionDecl>(declaration);
    if (!function->doesThisDeclarationHaveABody() || !function->getBody() ||
        function->isConsteval() || function->hasAttr<NakedAttr>())
      return false;
    // A module's importers would read the marks in the bodies that it exports.
    if (writesModule && (function->isInlined() || function->isTemplateInstantiation()))
      return false;
    // A library's own copy is not instrumented, so the copy that only an optimised build inlines
    // must not count either.
    return function->hasAttr<AlwaysInlineAttr>() ||
           !context.getSourceManager().isInSystemHeader(function->getLocation()) ||
           context.GetGVALinkageForFunction(function) != GVA_AvailableExternally;
  }

  std::vector<Decl *> mark(DeclaratorDecl *declaration) {
    auto *function = dyn_cast<FunctionDecl>(declaration);
    if (!ignoreList.ignoresCode(declaration))
      return function ? markFunction(function, catalogue, *builder)
                      : markGlobalInitializer(cast<VarDecl>(declaration), catalogue, *builder);
    if (function && !function->isDefaulted())
      builder->insertAtStart(function,
                             {builder->mark(handoff::IgnoredFunction, function->getLocation())});
    return {};
  }

  // The tables may be large, so each copy is freed as soon as the next is made.
  void handOver(std::string text) {
    text = llvm::encodeBase64(std::exchange(text, {}));
    char route = goesStraightToCodeGen(compiler) ? handoff::StraightRoute : handoff::OtherRoute;
    text = (handoff::TablesBegin + Twine(samples ? handoff::SamplingMode : handoff::CountingMode) +
            Twine(route) + text + handoff::TablesEnd)
               .str();
    auto *assembly =
        FileScopeAsmDecl::Create(context, context.getTranslationUnitDecl(),
                                 stringLiteral(context, std::exchange(text, {})), {}, {});
    compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(assembly));
  }

  CompilerInstance &compiler;
  ASTContext &context;
  bool samples;
  bool writesModule;
  bool freesAST;
  IgnoreList ignoreList;
  Catalogue catalogue;
  std::optional<MarkBuilder> builder;
  llvm::DenseSet<const Decl *> visited;
};

class RestoringConsumer : public ASTConsumer {
public:
  bool HandleTopLevelDecl(DeclGroupRef /*group*/) override {
    restore();
    return true;
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl * /*variable*/) override { restore(); }

private:
  static void restore() {
    if (MarkingConsumer::current)
      MarkingConsumer::current->restore();
  }
};

bool generatesHostCode(const CompilerInstance &compiler) {
  return !compiler.getLangOpts().CUDAIsDevice && !isOpenMPDevice(compiler.getLangOpts()) &&
         llvm::is_contained({frontend::EmitAssembly, frontend::EmitBC, frontend::EmitLLVM,
                             frontend::EmitLLVMOnly, frontend::EmitCodeGenOnly, frontend::EmitObj},
                            compiler.getFrontendOpts().ProgramAction);
}

bool fail(const CompilerInstance &compiler, const Twine &message) {
  DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
  diagnostics.Report(diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "cachefrag: %0"))
      << message.str();
  return false;
}

class MarkingAction : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &compiler,
                 const std::vector<std::string> &arguments) override {
    MarkingConsumer::current = nullptr;
    if (!generatesHostCode(compiler))
      return false;
    std::vector<std::string> ignoreLists;
    for (StringRef argument : arguments) {
      if (argument == "no-sampling")
        samples = false;
      else if (argument.consume_front("ignorelist="))
        ignoreLists.push_back(argument.str());
      else
        return fail(compiler, "unknown plugin argument '" + argument + "'");
    }
    if (ignoreLists.empty())
      return true;
    std::string error;
    ignored = readIgnoreLists(ignoreLists, error);
    return ignored || fail(compiler, "ignore list: " + error);
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef /*file*/) override {
    dropDriversRemark(compiler.getCodeGenOpts());
    if (samples)
      skipAssignmentTracking(compiler.getCodeGenOpts());
    return std::make_unique<MarkingConsumer>(compiler, samples, std::move(ignored));
  }

  bool samples = true;
  std::unique_ptr<llvm::SpecialCaseList> ignored;
};

class RestoringAction : public PluginASTAction {
  ActionType getActionType() override { return AddAfterMainAction; }

  bool ParseArgs(const CompilerInstance &compiler,
                 const std::vector<std::string> & /*arguments*/) override {
    return generatesHostCode(compiler);
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance & /*compiler*/,
                                                 StringRef /*file*/) override {
    return std::make_unique<RestoringConsumer>();
  }
};

// NOLINTBEGIN(cert-err58-cpp): Clang finds plugins through static constructors.
const FrontendPluginRegistry::Add<MarkingAction> Marking("cachefrag", "mark the uses of fields");
const FrontendPluginRegistry::Add<RestoringAction> Restoring("cachefrag_restore",
                                                             "take the marks out again");
// NOLINTEND(cert-err58-cpp)

} // namespace
} // namespace cachefrag

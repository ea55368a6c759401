#include "parse/parser.h"

#include "frontend/edit_limits.h"
#include "parse/collect_facts.h"
#include "pins/collect_facts.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Basic/Version.h"
#include "clang/Config/config.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/MacroArgs.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Serialization/ASTReader.h"
#include "clang/Tooling/ArgumentsAdjusters.h"
#include "clang/Tooling/JSONCompilationDatabase.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/thread.h"

#include <atomic>
#include <unistd.h>

using namespace clang;

namespace cachefrag {
namespace {

// Clang recurses as deeply as the code nests.
constexpr unsigned ParserStackBytes = 256U << 20;

// Everything about the parsing of one unit.
struct Job {
  const Unit &unit;
  const WantedStructs &wanted;
  const Overlay &overlay;
  SourceFiles &files;
  UnitFacts &facts;
};

class ErrorRecorder : public DiagnosticConsumer {
public:
  explicit ErrorRecorder(const Job &job) : job(job) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    if (level < DiagnosticsEngine::Error)
      return;
    llvm::SmallString<0> message;
    if (diagnostic.hasSourceManager() && diagnostic.getLocation().isValid()) {
      Locator locator(diagnostic.getSourceManager(), job.files, job.unit.directory);
      message = locator.place(diagnostic.getLocation()).describe() + ": ";
    }
    diagnostic.FormatDiagnostic(message);
    job.facts.errors.emplace_back(message);
  }

private:
  const Job &job;
};

// Records the text that the preprocessor keeps from the parser.
class SkippedTextRecorder : public PPCallbacks {
public:
  SkippedTextRecorder(Locator &locator, UnitFacts &facts) : locator(locator), facts(facts) {}

  void SourceRangeSkipped(SourceRange range, SourceLocation /*endif*/) override {
    Position first = locator.spelling(range.getBegin());
    if (first.file)
      facts.files[first.file].inactive.push_back(
          {first.offset, locator.spelling(range.getEnd()).offset});
  }

  void MacroExpands(const clang::Token &name, const MacroDefinition &definition,
                    SourceRange /*range*/, const MacroArgs *arguments) override {
    const MacroInfo *macro = definition.getMacroInfo();
    for (unsigned index = 0; arguments && index < macro->getNumParams(); index++) {
      if (usesParameter(*macro, index))
        continue;
      const clang::Token *first = arguments->getUnexpArgument(index);
      ArrayRef<clang::Token> tokens(first, MacroArgs::getArgLength(first));
      if (llvm::none_of(tokens, mayDependOnLayout))
        continue;
      DiscardedArgument argument = {locator.spelling(macro->getDefinitionLoc()), {}};
      for (const clang::Token &token : tokens)
        if (Position word = locator.spelling(token.getLocation());
            word.file && token.is(tok::identifier))
          argument.words.push_back(word);
      if (argument.macro.file || name.getIdentifierInfo()->isStr("assert"))
        facts.discardedArguments.push_back(std::move(argument));
    }
  }

private:
  // Other than to make a string of it.
  static bool usesParameter(const MacroInfo &macro, unsigned index) {
    bool followsHash = false;
    return llvm::any_of(macro.tokens(), [&](const clang::Token &token) {
      return !std::exchange(followsHash, token.is(tok::hash)) &&
             token.getIdentifierInfo() == macro.params()[index];
    });
  }

  static bool mayDependOnLayout(const clang::Token &token) {
    return token.is(tok::l_brace) || token.is(tok::amp) || token.is(tok::kw_sizeof) ||
           (token.is(tok::identifier) && token.getIdentifierInfo()->isStr("offsetof"));
  }

  Locator &locator;
  UnitFacts &facts;
};

class FactsAction : public ASTFrontendAction {
public:
  explicit FactsAction(const Job &job) : job(job) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef /*file*/) override {
    // What came before is about arguments, of which another compiler may know more.
    job.facts.errors.clear();
    locator = std::make_unique<Locator>(compiler.getSourceManager(), job.files, job.unit.directory);
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<SkippedTextRecorder>(*locator, job.facts));
    return std::make_unique<ASTConsumer>();
  }

  void EndSourceFileAction() override {
    CompilerInstance &compiler = getCompilerInstance();
    if (job.unit.origin != Unit::Built && !job.facts.errors.empty())
      return;
    const SourceManager &sources = compiler.getSourceManager();
    for (unsigned index = 1; index < sources.local_sloc_entry_size(); index++)
      if (const SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(index); entry.isFile())
        if (Position start =
                locator->spelling(SourceLocation::getFromRawEncoding(entry.getOffset()));
            start.file)
          job.facts.files[start.file].times++;
    job.facts.isParsed = !compiler.getDiagnostics().hasUncompilableErrorOccurred() &&
                         !compiler.getDiagnostics().hasFatalErrorOccurred();
    collectFacts(compiler.getASTContext(), job.wanted, *locator, job.facts);
    if (job.unit.needsPinFacts && job.facts.isParsed)
      job.facts.pinFacts = collectFacts(compiler.getASTContext());
  }

  const Job &job;
  std::unique_ptr<Locator> locator;
};

class FactsActionFactory : public tooling::FrontendActionFactory {
public:
  explicit FactsActionFactory(const Job &job) : job(job) {}

  std::unique_ptr<FrontendAction> create() override { return std::make_unique<FactsAction>(job); }

  bool runInvocation(std::shared_ptr<CompilerInvocation> invocation, FileManager *files,
                     std::shared_ptr<PCHContainerOperations> containers,
                     DiagnosticConsumer *diagnostics) override {
    if (llvm::any_of(invocation->getFrontendOpts().Inputs,
                     [](const FrontendInputFile &input) { return input.getFile() == "-"; })) {
      job.facts.errors = {"it was compiled from standard input"};
      return false;
    }
    keepOnlyParsing(*invocation);
    PreprocessorOptions &preprocessor = invocation->getPreprocessorOpts();
    replacePrecompiledHeader(preprocessor, *files, *containers);
    for (const auto &[path, text] : job.overlay)
      preprocessor.addRemappedFile(path, llvm::MemoryBuffer::getMemBuffer(text, path).release());
    bool isModule = llvm::any_of(invocation->getFrontendOpts().Inputs, [](const auto &input) {
      return input.getKind().getFormat() == InputKind::Precompiled;
    });
    bool hasSucceeded = FrontendActionFactory::runInvocation(std::move(invocation), files,
                                                             std::move(containers), diagnostics);
    // Clang may have made a module's object file from a temporary one.
    if (isModule && !job.facts.isParsed)
      job.facts.errors = {HeldByModule.str()};
    return hasSucceeded;
  }

private:
  // Arguments come from a file, so they may neither load code nor write anything.
  static void keepOnlyParsing(CompilerInvocation &invocation) {
    FrontendOptions &frontend = invocation.getFrontendOpts();
    frontend.ProgramAction = frontend::ParseSyntaxOnly;
    frontend.DisableFree = frontend.ShowStats = false;
    frontend.Plugins.clear();
    frontend.AddPluginActions.clear();
    frontend.PluginArgs.clear();
    frontend.OutputFile.clear();
    frontend.StatsFile.clear();
    invocation.getDependencyOutputOpts() = {};
    DiagnosticOptions &diagnostics = invocation.getDiagnosticOpts();
    diagnostics.DiagnosticLogFile.clear();
    diagnostics.DiagnosticSerializationFile.clear();
    diagnostics.ShowCarets = diagnostics.VerifyDiagnostics = diagnostics.ErrorLimit = 0;
    llvm::erase_if(diagnostics.Warnings, [](StringRef name) { return name == "fatal-errors"; });
    invocation.getHeaderSearchOpts().Verbose = false;
#if CLANG_VERSION_MAJOR >= 18
    invocation.getLangOpts().NoSanitizeFiles.clear();
#else
    invocation.getLangOpts()->NoSanitizeFiles.clear();
#endif
  }

  // A precompiled header holds the old text, so its source is read in its place.
  void replacePrecompiledHeader(PreprocessorOptions &preprocessor, FileManager &files,
                                PCHContainerOperations &containers) const {
    std::string precompiled = std::exchange(preprocessor.ImplicitPCHInclude, "");
    if (precompiled.empty())
      return;
    std::string header = StringRef(precompiled).rsplit('.').first.str();
    if (!files.getVirtualFileSystem().exists(header))
      header = originalHeader(precompiled, files, containers);
    auto isHeader = [&](const std::string &include) {
      return realPath(job.unit.directory, include) == realPath(job.unit.directory, header);
    };
    if (llvm::none_of(preprocessor.Includes, isHeader))
      preprocessor.Includes.insert(preprocessor.Includes.begin(), header);
  }

  static std::string originalHeader(const std::string &precompiled, FileManager &files,
                                    PCHContainerOperations &containers) {
#if CLANG_VERSION_MAJOR >= 21
    DiagnosticOptions options;
#else
    auto options = llvm::makeIntrusiveRefCnt<DiagnosticOptions>();
#endif
    IgnoringDiagConsumer quiet;
    DiagnosticsEngine diagnostics(llvm::makeIntrusiveRefCnt<DiagnosticIDs>(), options, &quiet,
                                  /*ShouldOwnClient=*/false);
    std::string header = ASTReader::getOriginalSourceFile(precompiled, files,
                                                          containers.getRawReader(), diagnostics);
    return header.empty() ? precompiled : header;
  }

  const Job &job;
};

// Another version's built-in headers would use built-in functions that this one lacks.
void useOwnResources(std::vector<std::string> &arguments) {
  static const std::string own =
      realPath(llvm::sys::path::parent_path(CACHEFRAG_CLANG),
               "../" CLANG_INSTALL_LIBDIR_BASENAME "/clang/" + std::to_string(CLANG_VERSION_MAJOR));
  auto flag = llvm::find(arguments, "-resource-dir");
  if (flag == arguments.end() || flag + 1 == arguments.end() || !llvm::sys::fs::exists(own))
    return;
  std::string theirs = std::exchange(flag[1], own);
  for (std::string &argument : arguments)
    if (!theirs.empty() && isUnder(argument, theirs))
      argument.replace(0, theirs.size(), own);
}

void parse(const Job &job) {
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk(llvm::vfs::createPhysicalFileSystem());
  // A build folder that has been removed does no harm where every path is absolute.
  std::error_code folderError = disk->setCurrentWorkingDirectory(job.unit.directory);
  if (folderError)
    (void)disk->setCurrentWorkingDirectory("/");
  std::vector<std::string> arguments = job.unit.arguments;
  arguments.front() = CACHEFRAG_CLANG;
  useOwnResources(arguments);
  auto files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), disk);
  FactsActionFactory factory(job);
  ErrorRecorder errors(job);
  tooling::ToolInvocation invocation(std::move(arguments), &factory, files.get(),
                                     std::make_shared<PCHContainerOperations>());
  invocation.setDiagnosticConsumer(&errors);
  invocation.run();
  if (folderError && !job.facts.isParsed)
    job.facts.errors = {job.unit.directory + ": " + folderError.message()};
  if (job.unit.origin != Unit::Built && !job.facts.isParsed) {
    job.facts.files.clear();
    job.facts.discardedArguments.clear();
  }

  for (Layout &layout : job.facts.layouts)
    if (layout.obstacle.empty())
      layout.inactive = job.facts.files[layout.key.definition.file].inactive;
}

// Whether the file is C or C++, by its name or by the command's -x.
bool compilesCOrCxx(const tooling::CompileCommand &command) {
  static const llvm::Regex Language(" -x ?c(\\+\\+(-module)?)? ");
  return isMainFileName(command.Filename) ||
         Language.match(llvm::join(command.CommandLine, " ") + " ");
}

// A command may compile several sources, and its entry stands for one of them.
std::vector<std::string> withoutOtherSources(const tooling::CompileCommand &command,
                                             StringRef directory) {
  std::vector<std::string> arguments;
  StringRef previous;
  for (const std::string &argument : command.CommandLine) {
    bool isSource = !StringRef(argument).starts_with("-") && !previous.ends_with("-include") &&
                    !previous.ends_with("-imacros") && previous != "-o" && previous != "-Xclang" &&
                    (isMainFileName(argument) || StringRef(argument).ends_with_insensitive(".s"));
    if (!isSource || realPath(directory, argument) == realPath(directory, command.Filename))
      arguments.push_back(argument);
    previous = argument;
  }
  return arguments;
}

// The warnings of a command that may have been meant for another compiler are of no use here.
std::vector<std::string> parsingArguments(const tooling::CompileCommand &command,
                                          StringRef directory) {
  std::vector<std::string> arguments = withoutOtherSources(command, directory);
  for (const auto &adjust :
       {tooling::getClangStripOutputAdjuster(), tooling::getClangStripDependencyFileAdjuster(),
        tooling::getClangSyntaxOnlyAdjuster()})
    arguments = adjust(arguments, command.Filename);
  llvm::erase_if(arguments, [](StringRef argument) {
    return argument.starts_with("-MJ") || argument.starts_with("-gen-cdb-fragment-path");
  });
  // With the macro and the header's folder, as under the drivers, the user's own pins are seen.
  std::string program = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  arguments.insert(arguments.begin() + 1,
                   {"-w", "-D__SANITIZE_CACHEFRAG__=1", "-idirafter",
                    realPath(llvm::sys::path::parent_path(program), "../../include")});
  return arguments;
}

} // namespace

std::vector<UnitFacts> parseUnits(ArrayRef<Unit> units, const WantedStructs &wanted,
                                  const Overlay &overlay, SourceFiles &files) {
  std::vector<UnitFacts> facts(units.size());
  std::atomic<size_t> next = 0;
  bool showsProgress = isatty(STDERR_FILENO);
  auto work = [&] {
    for (size_t index = next++; index < units.size(); index = next++) {
      if (showsProgress)
        fprintf(stderr, "\rParsing unit %zu of %zu\033[K", index + 1, units.size());
      parse({units[index], wanted, overlay, files, facts[index]});
    }
  };
  std::vector<llvm::thread> workers;
  while (workers.size() <
         std::min<size_t>(units.size(), llvm::hardware_concurrency().compute_thread_count()))
    workers.emplace_back(std::optional<unsigned>(ParserStackBytes), work);
  for (llvm::thread &worker : workers)
    worker.join();
  if (showsProgress)
    fputs("\r\033[K", stderr);
  return facts;
}

std::string loadCompilationDatabase(const std::string &path, std::vector<Unit> &units) {
  std::string file = llvm::sys::fs::is_directory(path) ? path + "/compile_commands.json" : path;
  std::string error;
  std::unique_ptr<tooling::CompilationDatabase> database =
      tooling::JSONCompilationDatabase::loadFromFile(file, error,
                                                     tooling::JSONCommandLineSyntax::AutoDetect);
  if (!database)
    return file + ": " + error;
  database = tooling::inferTargetAndDriverMode(
      tooling::expandResponseFiles(std::move(database), llvm::vfs::getRealFileSystem()));
  std::string home = llvm::sys::path::parent_path(realPath("", file)).str();
  for (const tooling::CompileCommand &command : database->getAllCompileCommands()) {
    std::string directory = realPath(home, command.Directory);
    if (!command.CommandLine.empty() && compilesCOrCxx(command))
      units.push_back(
          {directory, realPath(directory, command.Filename), parsingArguments(command, directory)});
  }
  return "";
}

} // namespace cachefrag

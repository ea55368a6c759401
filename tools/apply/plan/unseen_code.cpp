#include "plan/unseen_code.h"

#include "fields/statements.h"
#include "parse/definitions.h"
#include "parse/guessed_units.h"
#include "plan/namesakes.h"
#include "records/generated_files.h"
#include "search/positional_lists.h"
#include "search/source_tree.h"
#include "text/conditions.h"
#include "text/directives.h"
#include "uses/uses.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

using llvm::sys::path::filename;

namespace cachefrag {
namespace {

std::set<std::string> namesOf(const Target &target) {
  std::set<std::string> names;
  for (const Layout *layout : target.layouts)
    names.insert(layout->aliases.begin(), layout->aliases.end());
  return names;
}

// Those that define the struct, and the headers of the same units that declare it, as for a handle.
std::vector<const SourceFile *> declaringFiles(const Project &project, const Target &target) {
  std::vector<const SourceFile *> files = target.definingFiles();
  std::set<const SourceFile *> searched(files.begin(), files.end());
  std::string name = simpleName(target.record->name);
  for (const auto &[unit, facts] : project.facts)
    if (target.isReadBy(facts))
      for (const auto &[file, use] : facts.files)
        if (searched.insert(file).second && !isMainFileName(file->path) &&
            llvm::any_of(findCodeWord(*file, name), [file = file](unsigned offset) {
              return file->previousCode(file->tokenAt(offset))->isOneOf({"struct", "class"});
            }))
          files.push_back(file);
  return files;
}

bool hasList(const Mention &mention) {
  return llvm::any_of(findPositionalLists(mention.position, mention.relation),
                      [](const Token *token) { return token->is("{"); });
}

// As `struct NAME {` in a header that serves as a template.
bool isNamedByMacro(const Layout &layout) {
  return !layout.aliases.empty() && llvm::all_of(layout.aliases, [&](const std::string &name) {
    return findCodeWord(*layout.key.definition.file, name).empty();
  });
}

// A word after the parameters may be `const`, or the type of an old-style parameter.
bool seemsToDefineFunction(const SourceFile &file, StringRef name) {
  return llvm::any_of(findCodeWord(file, name), [&](unsigned offset) {
    const Token *open = file.nextCode(file.tokenAt(offset));
    const Token *after = open->is("(") ? file.nextCode(closingBracket(file, open)) : nullptr;
    return after && (after->isOneOf({"{", ":"}) || after->kind == Token::Word);
  });
}

// The inactive branches inside the target's initialisers, such as rows of a table.
std::vector<std::pair<const SourceFile *, Range>>
findBranchesInLists(const Project &project, const Coverage &coverage, const Target &target) {
  std::vector<std::pair<const SourceFile *, Range>> found;
  for (const auto &[index, facts] : project.facts)
    for (const InitialiserSpan &span : facts.initialiserSpans)
      if (target.isDefinedAt(span.definition))
        for (Range branch : coverage.findInactiveBranches(*span.file, span.range))
          found.emplace_back(span.file, branch);
  return found;
}

// The range that the unit skipped around the position, or an empty one.
Range skippedAround(const UnitFacts &facts, Position position) {
  if (auto use = facts.files.find(position.file); use != facts.files.end())
    for (Range range : use->second.inactive)
      if (range.contains(position.offset))
        return range;
  return {};
}

std::vector<std::string> flagsToReach(const UnitFacts &facts, Position position) {
  std::vector<std::string> flags;
  Range skipped = skippedAround(facts, position);
  for (const Branch &branch : branchesAround(position))
    if (skipped.contains(branch.text().end - 1))
      llvm::append_range(flags, branch.flags());
  return flags;
}

// Blocks that hold only member functions are common, and change no layout.
bool mayDeclareFields(const Layout &layout, const IfBlock &block) {
  int depth = 0;
  return !membersIn(layout, block.whole()).empty() ||
         llvm::any_of(block.file->tokens(block.whole()), [&](const Token &token) {
           depth += token.inDirective ? 0 : token.nesting();
           return !token.inDirective && token.kind != Token::Comment && !depth &&
                  (layout.dialect.c || (token.is(";") && !block.file->previousCode(&token)->isOneOf(
                                                             {")", "}", "const", "override",
                                                              "noexcept", "default", "delete"})));
         });
}

// The flags for each other way through the block than the unit's.
std::vector<std::vector<std::string>> flagsForOtherBranches(const UnitFacts &facts,
                                                            const IfBlock &block) {
  std::vector<std::vector<std::string>> all;
  bool takesOne = false;
  for (size_t index = 0; index < block.branchCount(); index++) {
    Position inside = {block.file, block.branch(index).end - 1};
    if (skippedAround(facts, inside).empty())
      takesOne = true;
    else
      all.push_back(flagsToReach(facts, inside));
  }
  if (takesOne && !block.hasElse())
    all.push_back(Branch{block, block.branchCount()}.flags());
  return all;
}

// The positional lists in the file's macros whose names are wanted.
void findListsInMacros(const SourceFile &file, llvm::function_ref<bool(StringRef)> isWanted,
                       std::vector<Position> &lists) {
  for (const Token &directive : file.tokens()) {
    if (StringRef macro = definedName(file, directive); macro.empty() || !isWanted(macro))
      continue;
    ArrayRef<Token> tokens = file.tokens(withDirective(&directive));
    const Token *brace = llvm::find_if(tokens, [](const Token &token) { return token.is("{"); });
    if (brace != tokens.end() && opensPositionalList(file, brace))
      lists.push_back({&file, brace->begin});
  }
}

// A macro that stands for a list is sought in the same file, and in the `homes` of the struct.
void findListsAfter(const Mention &mention, std::vector<const SourceFile *> homes,
                    std::vector<Position> &lists) {
  homes.push_back(mention.position.file);
  for (const Token *token : findPositionalLists(mention.position, mention.relation))
    if (token->is("{"))
      lists.push_back({mention.position.file, token->begin});
    else
      for (const SourceFile *file : homes)
        findListsInMacros(*file, [&](StringRef macro) { return token->is(macro); }, lists);
}

std::vector<const Uses *> usesOf(const Project &project, const Target &target) {
  std::vector<const Uses *> found;
  for (const auto &[index, facts] : project.facts)
    if (facts.uses)
      for (const auto &[key, uses] : facts.uses->structs)
        if (target.has(key))
          found.push_back(&uses);
  return found;
}

std::vector<Position> findWords(const SourceFile &file, Range range,
                                const std::set<std::string> &words) {
  std::vector<Position> found;
  for (const Token &token : file.tokens(range))
    if (token.kind == Token::Word && words.count(token.text.str()))
      found.push_back({&file, token.begin});
  return found;
}

// C's designators make an order right for a mere copy too.
void noteAlternative(Target &target) {
  if (!target.alternative || !target.isToEdit() || target.isReplaced)
    return;
  const Layout &layout = *target.definitions.front();
  bool mayGoByPosition = layout.isAggregate && (layout.dialect.cxx || !layout.dialect.designators);
  if (target.alternative->isLikely || target.change.kind != Change::Order || mayGoByPosition)
    target.note("another definition stays as it is, and a build that uses it may break: " +
                target.alternative->place.describe());
}

GeneratedUnits findGeneratedUnits(Project &project) {
  GeneratedUnits generated;
  for (const Unit &unit : project.units) {
    const SourceFile *file = project.files.load(unit.mainFile);
    if (unit.origin != Unit::Built || !file)
      continue;
    for (StringRef name : filesOfLineDirectives(file->text)) {
      std::string beside = realPath(llvm::sys::path::parent_path(file->path), name);
      generated.try_emplace(project.files.load(beside) ? beside : realPath(unit.directory, name),
                            file);
    }
  }
  return generated;
}

// The work tree, or else the folder that holds the definitions and the units that use them.
std::vector<const SourceFile *> loadTree(Project &project, ArrayRef<Target *> targets) {
  if (targets.empty())
    return {};
  std::set<std::string> roots;
  for (const Target *target : targets)
    for (const SourceFile *home : target->definingFiles()) {
      std::string root = llvm::sys::path::parent_path(home->path).str();
      std::string workTree = workTreeOf(root);
      for (size_t unit : target->units)
        if (std::string wider = commonDirectory(root, project.units[unit].mainFile);
            llvm::count(wider, '/') > 1)
          root = wider;
      roots.insert(workTree.empty() ? root : workTree);
    }
  std::set<std::string> paths = project.builtPaths();
  for (const std::string &root : roots)
    if (!findSources(root, paths))
      targets.front()->note("not seen: " + root + " is too large to search for other uses");
  std::vector<const SourceFile *> files;
  for (const std::string &path : paths)
    if (const SourceFile *file = project.files.load(path))
      files.push_back(file);
  return files;
}

} // namespace

UnseenCode::UnseenCode(Project &project, ArrayRef<Target *> targets)
    : project(project), tree(loadTree(project, targets)), includes(tree) {
  std::set<std::string> names;
  for (const Target *target : targets)
    names.merge(namesOf(*target));
  NameIndex index(tree, names);
  Coverage coverage(project);
  for (Target *target : targets) {
    searches.push_back({target, index.findMentions(namesOf(*target), target->definingFiles(),
                                                   target->definitions.front()->isAggregate)});
    target->alternative = findAlternative(project, *target, includes);
    namesakeUsers.merge(
        dropUsersOfNamesakes(*target, includes, coverage, searches.back().mentions));
    guessOtherInstances(*target, coverage);
    if (target->change.kind == Change::Order)
      continue;
    addStorageMentions(searches.back(), coverage);
    llvm::copy_if(tree, std::back_inserter(target->filesWithMain), [](const SourceFile *file) {
      return isMainFileName(file->path) && seemsToDefineFunction(*file, "main");
    });
  }
}

// Where the variables that hold an object are named in branches that were not compiled.
static std::vector<Position> findInInactiveBranches(const Uses &uses, const Coverage &coverage) {
  std::vector<Position> found;
  for (const auto &[span, variables] : uses.scopes)
    for (Range branch : coverage.findInactiveBranches(*span.file, span.range))
      llvm::append_range(found, findWords(*span.file, branch, variables));
  return found;
}

// Code can free an object, or use a field, without naming the struct. It then names a variable, a
// field or a function that leads there.
void UnseenCode::addStorageMentions(Search &search, const Coverage &coverage) {
  const Target &target = *search.target;
  std::set<std::string> words = target.change.fields;
  for (const Uses *uses : usesOf(project, target)) {
    words.insert(uses->handles.begin(), uses->handles.end());
    for (Position word : findInInactiveBranches(*uses, coverage))
      if (search.variables.insert(word).second)
        search.mentions.push_back({word, Relation::Object});
  }
  std::vector<const SourceFile *> homes = declaringFiles(project, target);
  std::set<const SourceFile *> reached(homes.begin(), homes.end());
  for (const SourceFile *file : tree) {
    std::set<const SourceFile *> included = includes.findIncluded(*file).files;
    if (llvm::any_of(homes, [&](const SourceFile *home) { return included.count(home); }))
      reached.insert(file);
  }
  for (const SourceFile *file : tree) {
    if (!reached.count(file) || (coverage.isBuilt(*file) && !coverage.isRead(*file)))
      continue;
    for (Position word : findWords(*file, {0, NoOffset}, words))
      if (!coverage.isRead(*file) || coverage.isInactive(word))
        search.mentions.push_back({word, Relation::Object});
  }
  for (size_t unit : target.units)
    if (!target.change.fields.empty() &&
        llvm::is_contained(project.units[unit].arguments, "NDEBUG"))
      guessMacros(unit, {"-UNDEBUG"});
}

void UnseenCode::guessFile(const Target &target, const SourceFile &file) {
  std::vector<const Unit *> neighbours;
  for (size_t unit : target.units)
    if (project.units[unit].origin == Unit::Built && target.isReadBy(project.facts.at(unit)))
      neighbours.push_back(&project.units[unit]);
  if (!neighbours.empty() && triedFiles.insert(&file).second)
    guesses.push_back(borrowFlags(file.path, neighbours, includes.findIncluded(file).folders));
}

// Other files give such a definition other names, which no search for words would find.
void UnseenCode::guessOtherInstances(const Target &target, const Coverage &coverage) {
  const Layout &layout = *target.definitions.front();
  if (!isNamedByMacro(layout))
    return;
  for (const SourceFile *file : tree)
    if (isMainFileName(file->path) && !coverage.isBuilt(*file) &&
        includes.findIncluded(*file).files.count(layout.key.definition.file))
      guessFile(target, *file);
}

void UnseenCode::guessMacros(size_t unit, const std::vector<std::string> &flags) {
  if (!flags.empty() && triedMacros.emplace(unit, flags).second)
    guesses.push_back(withMacros(project.units[unit], flags));
}

// A header is best read through a file that includes it, and is read alone only if none does.
void UnseenCode::guessFiles(const Search &search, const Coverage &coverage, bool takesHeaders) {
  Project::Units built;
  for (const Mention &mention : search.mentions) {
    const SourceFile &file = *mention.position.file;
    if (coverage.isRead(file) || triedFiles.count(&file))
      continue;
    if (Project::Units readers = project.unitsReading(&file); coverage.isBuilt(file)) {
      // Its units do not read the definition, though an inactive branch may include it.
      if (!readers.empty() && hasList(mention))
        built.insert(*readers.begin());
    } else if (isMainFileName(file.path) || takesHeaders) {
      guessFile(*search.target, file);
    } else if (hasList(mention)) {
      auto includer = llvm::find_if(tree, [&](const SourceFile *other) {
        return isMainFileName(other->path) && !coverage.isBuilt(*other) &&
               StringRef(other->text).contains(filename(file.path)) &&
               includes.findIncluded(*other).files.count(&file);
      });
      if (includer != tree.end())
        guessFile(*search.target, **includer);
    }
  }
  project.parse(built);
}

void UnseenCode::guessBranches(const Search &search, const Coverage &coverage) {
  std::vector<Position> places;
  for (const Mention &mention : search.mentions)
    if (coverage.isInactive(mention.position))
      places.push_back(mention.position);
  for (auto [file, branch] : findBranchesInLists(project, coverage, *search.target))
    places.push_back({file, branch.end - 1});
  for (Position place : places) {
    if (!triedBranches.insert(place).second)
      continue;
    // The best unit reads the definition already, and comes nearest to the place.
    std::pair<bool, unsigned> best;
    size_t chosen = SIZE_MAX;
    for (const auto &[unit, facts] : project.facts) {
      Range skipped = skippedAround(facts, place);
      std::pair rank(search.target->isReadBy(facts), skipped.begin + 1);
      if (facts.isParsed && !skipped.empty() && rank > best)
        std::tie(best, chosen) = std::pair(rank, unit);
    }
    if (chosen != SIZE_MAX)
      guessMacros(chosen, flagsToReach(project.facts.at(chosen), place));
  }
}

// Under other macros the struct has other fields, or another definition. That must still compile,
// and each of its initialisers is read against it too.
void UnseenCode::guessBodyBranches(const Search &search) {
  const Target &target = *search.target;
  for (const Layout *layout : target.definitions) {
    const SourceFile &file = *layout->key.definition.file;
    std::vector<IfBlock> blocks = findIfBlocks(file, bodyOf(*layout));
    llvm::erase_if(blocks, [&](const IfBlock &block) { return !mayDeclareFields(*layout, block); });
    for (const Mention &mention : search.mentions)
      if (mention.position.file == &file && definesNamesake(target, mention))
        for (const Branch &branch : branchesAround(mention.position))
          if (branch.block.branchCount() > 1 && branch.block.whole().contains(layout->closingBrace))
            blocks.push_back(branch.block);
    if (blocks.empty())
      continue;
    for (size_t unit : project.unitsInitialising(layout->key))
      for (const IfBlock &block : blocks)
        for (const auto &flags : flagsForOtherBranches(project.facts.at(unit), block))
          guessMacros(unit, flags);
  }
}

// Such as `assert(same(item, (struct item){1, 2}))`, or `assert((void *)item == &item->first)`.
void UnseenCode::guessDiscarded(const Search &search) {
  std::set<Position> mentioned;
  for (const Mention &mention : search.mentions)
    mentioned.insert(mention.position);
  const Layout &layout = *search.target->definitions.front();
  auto matters = [&](Position word) {
    StringRef text = word.file->tokenAt(word.offset)->text;
    return mentioned.count(word) ||
           llvm::any_of(layout.members, [&](const Member &member) { return member.name == text; });
  };
  for (const auto &[unit, facts] : project.facts) {
    if (project.units[unit].origin == Unit::OtherMacros || !search.target->isReadBy(facts))
      continue;
    for (const DiscardedArgument &argument : facts.discardedArguments) {
      if (llvm::none_of(argument.words, matters) ||
          !triedBranches.insert(argument.words.front()).second)
        continue;
      if (!argument.macro.file)
        guessMacros(unit, {"-UNDEBUG"});
      else if (std::vector<Branch> around = branchesAround(argument.macro);
               !around.empty() && around.back().block.branchCount() > 1)
        for (const auto &flags : flagsForOtherBranches(facts, around.back().block))
          guessMacros(unit, flags);
    }
  }
}

bool UnseenCode::parseGuesses() { return project.addUnits(std::exchange(guesses, {})); }

void UnseenCode::parseWhatMatters() {
  for (bool takesHeaders : {false, true}) {
    Coverage coverage(project);
    for (const Search &search : searches)
      guessFiles(search, coverage, takesHeaders);
    parseGuesses();
  }
  for (const Search &search : searches) {
    guessBodyBranches(search);
    guessDiscarded(search);
  }
  // A branch may hold further ones, and each place is tried once.
  do {
    Coverage coverage(project);
    for (const Search &search : searches)
      guessBranches(search, coverage);
  } while (parseGuesses());
  Coverage coverage(project);
  std::optional<GeneratedUnits> generated; // a mere order needs none
  for (const Search &search : searches) {
    if (search.target->change.kind == Change::Order)
      continue;
    if (!generated)
      generated = findGeneratedUnits(project);
    listUnparsedWords(search, coverage, *generated);
  }
}

// Another program, or a second copy of the project, has functions of its own.
bool UnseenCode::parseHelpers(ProgramPins &pins) {
  Coverage coverage(project);
  auto mayHelp = [&](const SourceFile &file, StringRef function) {
    return isMainFileName(file.path) && !coverage.isBuilt(file) && !coverage.isRead(file) &&
           !namesakeUsers.count(&file) && seemsToDefineFunction(file, function) &&
           !seemsToDefineFunction(file, "main");
  };
  for (const Search &search : searches)
    for (const std::string &callee : pins.unseenCalleesOf(*search.target->record))
      for (const SourceFile *file : tree)
        if (search.target->isToEdit() && mayHelp(*file, simpleName(callee)))
          guessFile(*search.target, *file);
  return parseGuesses();
}

void UnseenCode::listUnparsedWords(const Search &search, const Coverage &coverage,
                                   const GeneratedUnits &generated) const {
  for (auto [position, relation] : search.mentions) {
    const SourceFile &file = *position.file;
    if (coverage.isRead(file) ? !coverage.isInactive(position) : coverage.isBuilt(file))
      continue;
    Range stretch = {0, static_cast<unsigned>(file.text.size())};
    std::vector<Branch> branches = branchesAround(position);
    if (llvm::any_of(branches, std::mem_fn(&Branch::isNeverTaken)))
      continue;
    for (const Branch &branch : branches)
      if (coverage.isInactive({&file, branch.text().end - 1})) {
        stretch = branch.text();
        break;
      }
    search.target->unparsedWords.push_back(
        {position, stretch, search.variables.count(position) > 0,
         coverage.isRead(file) ? nullptr : generated.lookup(file.path)});
  }
}

void UnseenCode::noteLists(const Search &search, const Coverage &coverage) const {
  Target &target = *search.target;
  std::vector<const SourceFile *> homes = target.definingFiles();
  std::set<const SourceFile *> withNamesakes;
  for (const Mention &mention : search.mentions)
    if (!llvm::is_contained(homes, mention.position.file) && definesNamesake(target, mention))
      withNamesakes.insert(mention.position.file);
  std::vector<Position> lists;
  for (auto [position, relation] : search.mentions) {
    const SourceFile &file = *position.file;
    bool isUnparsed =
        coverage.isRead(file) ? coverage.isInactive(position) : !coverage.isBuilt(file);
    if (withNamesakes.count(&file) || !(isUnparsed || coverage.isDiscarded(position) ||
                                        file.tokenAt(position.offset)->inDirective))
      continue;
    if (isUnparsed)
      target.unparsedFiles.insert(file.path);
    findListsAfter({position, relation}, homes, lists);
  }
  // Such as BUFFER_INIT beside `struct buffer`.
  std::set<std::string> names = namesOf(target);
  for (const SourceFile *home : homes)
    findListsInMacros(
        *home,
        [&](StringRef macro) {
          return llvm::any_of(names,
                              [&](StringRef name) { return macro.contains_insensitive(name); });
        },
        lists);
  for (Position list : lists)
    if (!project.isListAt(
            {list.file, closingBracket(*list.file, list.file->tokenAt(list.offset))->begin}))
      target.listsToEditByHand.insert(list);
  for (auto [file, branch] : findBranchesInLists(project, coverage, target))
    for (const Token *value : findPositionalValues(*file, branch))
      target.listsToEditByHand.insert({file, value->begin});
  if (!target.definitions.front()->isAggregate)
    target.listsToEditByHand.clear();
}

void UnseenCode::noteTheRest() const {
  Coverage coverage(project);
  for (const Search &search : searches) {
    noteAlternative(*search.target);
    if (!search.target->isToReorder())
      continue;
    noteLists(search, coverage);
    for (const auto &[key, layout] : project.layouts)
      if (key.id == search.target->record->id && !search.target->has(key))
        search.target->note("a copy of its definition that was not compiled keeps the old order: " +
                            layout.place.describe());
  }
}

} // namespace cachefrag

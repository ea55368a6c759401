// cachefrag apply: from profiles to a checked patch.
//
// In: profiles, which hold each unit's folder and flags. Out: a diff, or the edited files. It runs
// the report's analysis to get the orders (plan/target.h), and then parses the sources again.
//
// Each folder uses only those before it, and says what it does at the top of its main header:
//   text/edit.h                   files, tokens, edits and diffs
//   parse/parser.h                what Clang knows of the structs and their initialisers
//   uses/uses.h                   where their objects are allocated, copied and freed
//   fields/body.h                 a struct's body in a new order
//   initialisers/initialisers.h   lists that keep their meaning under that order
//   search/name_index.h           what text that cannot be parsed may hold
//   project/project.h             the user's units, what they compile, and what constrains an order
//   plan/planner.h                which order each struct gets, and the check of the result
//   storage/storage.h             pools, splits, alignment and padded elements
#include "messages.h"
#include "options.h"
#include "plan/planner.h"
#include "storage/storage.h"
#include "text/diff.h"
#include "text/write.h"

using namespace cachefrag;

namespace {

// The working directory if it holds every file, as `git apply` expects. Otherwise the work tree.
std::string chooseDiffRoot(ArrayRef<FileChange> changes) {
  std::string here = realPath("", ".");
  std::string root = here;
  for (const FileChange &change : changes)
    root = commonDirectory(root, change.file->path);
  if (root == here)
    return root;
  root = changes.front().file->path;
  root.resize(std::max<size_t>(root.rfind('/'), 1));
  for (const FileChange &change : changes)
    root = commonDirectory(root, change.file->path);
  std::string workTree = workTreeOf(root);
  return workTree.empty() ? root : workTree;
}

void printDiff(ArrayRef<FileChange> changes, const Messages &messages) {
  std::string root = chooseDiffRoot(changes);
  std::string diff;
  for (const FileChange &change : changes)
    diff += unifiedDiff(change, root);
  cf_write_output(nullptr, diff.data(), diff.size());
  if (root != realPath("", "."))
    messages.say("apply the diff in " + root);
}

void write(ArrayRef<FileChange> changes, const Messages &messages) {
  if (std::string error = writeChanges(changes); !error.empty())
    cf_fail("%s", error.c_str());
  for (const FileChange &change : changes)
    messages.say("edited " + displayPath(change.file->path));
}

} // namespace

int main(int argc, char **argv) {
  cf_arena arena{};
  Options options = parseOptions(arena, argc, argv);
  std::vector<Unit> databaseUnits;
  for (const std::string &database : options.databases)
    if (std::string error = loadCompilationDatabase(database, databaseUnits); !error.empty())
      cf_fail("%s", error.c_str());
  Advisor advisor(arena, options);
  std::vector<Target> targets = advisor.chooseTargets();
  Project project(advisor.profile(), std::move(databaseUnits));
  StorageChanges storage(project, advisor);
  Draft draft = plan(project, advisor, targets, options.assertLines, storage);
  advisor.remarkOnUnpinning(project, targets);

  Messages messages(arena);
  for (const std::string &remark : advisor.remarks)
    messages.say(remark);
  for (const Target &target : targets)
    messages.tell(target, draft);
  messages.tellOfUnparsedCode(targets);
  if (draft.changes.empty())
    messages.say(targets.empty() ? "no struct has a suggested order; nothing to edit"
                                 : "nothing to edit");
  else if (options.write)
    write(draft.changes, messages);
  else
    printDiff(draft.changes, messages);
  messages.tellOfEditsByHand(targets);
  bool hasRefusal = llvm::any_of(
      targets, [](const Target &target) { return !target.refusal.empty() && !target.isReplaced; });
  return hasRefusal ? CF_EXIT_GATE_FAILED : CF_EXIT_DONE;
}

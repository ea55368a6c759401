// cachefrag apply: from profiles to a checked patch.
//
// Each folder uses only those before it, and says what it does at the top of its main header:
//   text/edit.h                   files, tokens, edits and diffs
//   parse/parser.h                what Clang knows of the structs and their initialisers
//   fields/body.h                 a struct's body in a new order
//   initialisers/initialisers.h   lists that keep their meaning under that order
//   plan/planner.h                which order each struct gets, and the check of the result
#include "options.h"
#include "plan/planner.h"
#include "plan/unseen_code.h"
#include "text/diff.h"
#include "text/provenance.h"
#include "text/write.h"

#include "llvm/Support/FormatVariadic.h"

using namespace cachefrag;

namespace {

class Messages {
public:
  explicit Messages(cf_arena &arena) : arena(arena) {}

  void say(const std::string &text) const { print("cachefrag: ", text); }

  void tell(const Target &target, const Draft &draft) const {
    std::string name = target.title();
    const std::string &refusal =
        target.sharesOrderOf ? target.sharesOrderOf->refusal : target.refusal;
    if (!refusal.empty()) {
      say("refused " + name + ": " + refusal);
      return;
    }
    if (target.sharesOrderOf) {
      say(name + ": shares its definition, and so its order, with " +
          target.sharesOrderOf->record->name);
      return;
    }
    say(name + ": " + summarise(target, draft));
    for (const std::string &note : target.notes)
      print("  ", note);
    if (auto obstacle = draft.assertionObstacles.find(&target);
        obstacle != draft.assertionObstacles.end())
      print("  no assertions: ", obstacle->second);
  }

private:
  static std::string summarise(const Target &target, const Draft &draft) {
    const cf_suggestion &order = *target.suggestion;
    std::string text = "new order";
    if (order.has_misses && order.misses_after < order.misses_before)
      text += llvm::formatv(", {0:P0} fewer of its misses predicted",
                            1 - static_cast<double>(order.misses_after) /
                                    static_cast<double>(order.misses_before));
    if (order.size_bytes != target.record->size_bytes)
      text += llvm::formatv(", {0} bytes for {1}", order.size_bytes, target.record->size_bytes);
    if (auto count = draft.listEdits.find(&target); count != draft.listEdits.end())
      text += llvm::formatv(", {0} initialiser{1} rewritten", count->second,
                            count->second == 1 ? "" : "s");
    return text;
  }

  void print(const char *start, const std::string &text) const {
    fprintf(stderr, "%s%s\n", start, cf_printable(&arena, text.c_str()));
  }

  cf_arena &arena;
};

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
  Draft draft = plan(project, advisor, targets, options.assertLines);
  advisor.remarkOnUnpinning(project, targets);

  std::vector<Target *> applied;
  for (Target &target : targets)
    if (target.isToEdit())
      applied.push_back(&target);
  noteUnseenCode(project, applied);
  Messages messages(arena);
  for (const std::string &remark : advisor.remarks)
    messages.say(remark);
  for (const Target &target : targets)
    messages.tell(target, draft);
  if (std::string warning = warnOfAbi(applied); !warning.empty())
    messages.say(warning);
  if (draft.changes.empty())
    messages.say(targets.empty() ? "no struct has a suggested order; nothing to edit"
                                 : "nothing to edit");
  else if (options.write)
    write(draft.changes, messages);
  else
    printDiff(draft.changes, messages);
  bool hasRefusal =
      llvm::any_of(targets, [](const Target &target) { return !target.refusal.empty(); });
  return hasRefusal ? CF_EXIT_GATE_FAILED : CF_EXIT_DONE;
}

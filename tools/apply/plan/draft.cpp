#include "plan/draft.h"

#include "fields/assertions.h"
#include "project/constraints.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace cachefrag {
namespace {

std::vector<GuardedField> guardedFields(const Target &target, uint32_t lineBytes) {
  const cf_struct &record = *target.record;
  std::vector<GuardedField> guarded;
  for (const cf_placement &placement : ArrayRef(target.suggestion->placements, record.member_count))
    for (uint32_t index : target.hotFields) {
      const cf_field &field = record.fields[index];
      if (field.member != placement.member || field.bit_width || !field.size_bytes ||
          StringRef(field.type).ends_with("&"))
        continue;
      uint64_t start =
          (placement.offset_bits + field.offset_bits - record.members[field.member].offset_bits) /
          8;
      guarded.push_back({field.name, llvm::alignDown(start, lineBytes),
                         llvm::alignTo(start + field.size_bytes, lineBytes)});
    }
  return guarded;
}

StringRef whyPadded(const Target &target) {
  if (target.change.kind == Change::Align)
    return "so that no object straddles a cache line";
  return target.padsAgainstSharing ? "against false sharing between threads"
                                   : "keeps the size and pinned offsets";
}

class Drafter {
public:
  Drafter(Project &project, ArrayRef<Target *> targets, uint32_t assertedLineBytes,
          const FurtherEdits &further)
      : project(project), targets(targets), assertedLineBytes(assertedLineBytes),
        nests(further.nests), edits(further.edits) {}

  Draft run() {
    for (Target *target : targets)
      for (auto [layout, outline] : llvm::zip(target->definitions, target->outlines))
        addBody(*target, *layout, outline);
    if (!draft.isComplete)
      return draft;
    for (const auto &[anchor, site] : project.sites)
      addList(anchor, site);
    if (draft.isComplete)
      draft.changes = applyEdits(std::move(edits));
    return std::move(draft);
  }

private:
  void refuse(Target &target, const Layout &layout) {
    target.refuse("not every field's declaration can be told apart (" + layout.place.describe() +
                  ")");
    draft.isComplete = false;
  }

  void addBody(Target &target, const Layout &layout, const Outline &outline) {
    Assertions assertions;
    if (assertedLineBytes)
      assertions = writeAssertions(layout, guardedFields(target, assertedLineBytes));
    if (assertedLineBytes && target.layouts.size() > target.definitions.size())
      assertions = {{}, {}, "its definition has several layouts"};
    if (!assertions.obstacle.empty())
      draft.assertionObstacles[&target] = assertions.obstacle;
    auto nest = nests.find(&target);
    std::optional<NewBody> body =
        rewriteBody({layout, outline, *target.suggestion, whyPadded(target), assertions.lastLines,
                     nest == nests.end() ? nullptr : &nest->second});
    if (!body)
      return refuse(target, layout);
    llvm::append_range(edits, body->edits);
    if (assertions.edit)
      edits.push_back(*assertions.edit);
    for (const Layout *variant : target.layouts) {
      if (!(variant->key.definition == layout.key.definition))
        continue;
      std::optional<Reordering> reordering = findReordering(body->parts, *variant);
      if (!reordering)
        return refuse(target, layout);
      lists.add(draft.reorderings[variant->key] = *reordering, target.alternative);
      owners[variant->key] = &target;
    }
  }

  std::string whyUneditable(Position anchor, const SiteRewrite &rewrite) {
    if (!anchor.file)
      return "a system header initialises it by position";
    if (std::string reason = project.whyUneditable(*anchor.file); !reason.empty())
      return "it is initialised by position, and " + reason;
    if (llvm::any_of(rewrite.layouts,
                     [&](const LayoutKey &key) { return owners[key]->keepsInitialisers; }))
      return "its initialisers did not pass the check when rewritten";
    return "";
  }

  void addList(Position anchor, const ListSite &site) {
    SiteRewrite rewrite = lists.rewrite(
        site, [&](const SiteRewrite &needed) { return whyUneditable(anchor, needed); });
    if (rewrite.edit) {
      edits.push_back(std::move(*rewrite.edit));
      std::set<const Target *> served;
      for (const LayoutKey &key : rewrite.layouts)
        if (served.insert(owners[key]).second)
          draft.listEdits[owners[key]]++;
    }
    bool isResolved = rewrite.constraints.empty();
    for (const auto &[key, constraint] : rewrite.constraints) {
      Target &target = *owners[key];
      std::optional<Constraint> own =
          translate(constraint, project.layouts.at(key), *target.definitions.front());
      if (own) {
        addConstraint(target.constraints, *own);
        isResolved |= !findBroken(*target.record, *target.suggestion, *own).empty();
      }
      draft.isComplete = false;
    }
    if (!isResolved)
      for (const auto &[key, constraint] : rewrite.constraints)
        owners[key]->refuse(describe(constraint));
  }

  Project &project;
  ArrayRef<Target *> targets;
  uint32_t assertedLineBytes;
  const std::map<const Target *, Nest> &nests;
  ListRewriter lists;
  std::map<LayoutKey, Target *> owners;
  std::vector<Edit> edits;
  Draft draft;
};

} // namespace

Draft draftEdits(Project &project, ArrayRef<Target *> targets, uint32_t assertedLineBytes,
                 const FurtherEdits &further) {
  return Drafter(project, targets, assertedLineBytes, further).run();
}

} // namespace cachefrag
